"""What `serve --demo` adds: a course and studies with simulated people."""
