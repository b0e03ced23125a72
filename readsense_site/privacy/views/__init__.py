"""A person's own pages, and the administrator's."""
