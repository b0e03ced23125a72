"""What to do next: five answers for the instructor, and what to read for the student."""
