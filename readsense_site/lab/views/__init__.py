"""Thin views: each checks access and calls a named function."""
