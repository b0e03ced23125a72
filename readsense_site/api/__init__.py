"""The REST API for course results."""
