from django.db import models


class Heartbeat(models.Model):
    """A running worker. Its row is written every few seconds, and goes when it stops."""

    worker = models.CharField(max_length=300, primary_key=True, help_text="Its machine and process id")
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()
    key_digest = models.CharField(max_length=64, help_text="Shows whether all processes share a secret key")

    def __str__(self) -> str:
        return self.worker
