"""Commands: running the site, and reading files without it."""
