"""Courses, who is in them and what they agreed to, and their pages, blocks and topics."""
