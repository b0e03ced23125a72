"""Readings that ReadSense hosts itself."""
