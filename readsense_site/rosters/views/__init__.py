"""Pages for staff (`importing`, `roster`) and for students (`signing_in`)."""
