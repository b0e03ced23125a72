"""Summaries as plain rows. Pages, CSV exports and the API all show these same rows."""
