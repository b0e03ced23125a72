"""Class lists and scores from an LMS, and how the students on them sign in."""
