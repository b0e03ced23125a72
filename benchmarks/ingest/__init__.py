"""Ingest: its cost beside a plain Channels consumer, and a university's load on PostgreSQL."""
