"""Readers for the files that users upload."""
