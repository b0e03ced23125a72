"""Work that is due. The database says what; Celery runs it."""
