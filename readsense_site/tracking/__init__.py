"""The snippet's server side: tokens, sessions, ingest and raw batches."""
