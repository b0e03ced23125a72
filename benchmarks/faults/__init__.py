"""Kills, outages and full disks under load."""
