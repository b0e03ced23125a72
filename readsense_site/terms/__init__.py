"""Copying a course for the next term."""
