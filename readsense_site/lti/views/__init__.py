"""Pages that an LMS opens or frames, and those on which staff and administrators look after it."""
