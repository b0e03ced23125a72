"""Turns PDF, Word, Markdown, HTML and plain text into safe HTML whose blocks the snippet can track."""
