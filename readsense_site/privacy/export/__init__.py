"""The zip of all that is held about one person."""
