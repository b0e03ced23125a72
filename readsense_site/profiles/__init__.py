"""Lab participants linked to students, and one profile over all that is known of a student."""
