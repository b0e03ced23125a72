"""Ingest beside a plain Channels consumer."""
