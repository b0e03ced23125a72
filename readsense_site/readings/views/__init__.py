"""The reader for everyone in a course, and the pages on which staff add and change readings."""
