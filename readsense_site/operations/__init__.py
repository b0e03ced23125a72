"""Running a site: its status, its people, backups and recomputing."""
