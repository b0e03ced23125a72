"""Django's PostgreSQL and Redis backends, made to outlast a restart of either server."""
