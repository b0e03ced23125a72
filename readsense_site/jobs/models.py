from django.db import models


class Job(models.Model):
    """One piece of work that is due. Times are Unix seconds, which all databases compare alike."""

    kind = models.CharField(max_length=100, help_text="The Celery task's name")
    key = models.BigIntegerField(help_text="The id of the row to work on")
    generation = models.BigIntegerField(db_default=1, help_text="Rises each time the work is asked for")
    not_before_s = models.FloatField()
    lease = models.CharField(max_length=32, db_default="")
    lease_until_s = models.FloatField(db_default=0)
    attempts = models.IntegerField(db_default=0)
    error = models.TextField(db_default="")
    has_failed = models.BooleanField(db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_job_per_key")]
        indexes = [models.Index(fields=["not_before_s"])]

    def __str__(self) -> str:
        return f"{self.kind}({self.key})"
