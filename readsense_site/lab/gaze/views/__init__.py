"""The eye-tracking pages of a study."""
