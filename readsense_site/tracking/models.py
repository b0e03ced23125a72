from django.db import models

from readsense_site.courses.models import Enrolment, Page


class Visit(models.Model):
    """One student on one page, from loading it to leaving."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="visits", db_index=False)
    page = models.ForeignKey(Page, models.CASCADE, related_name="visits")
    browser_id = models.CharField(max_length=32, help_text="The random id that the snippet gave it")
    started_at = models.DateTimeField()
    last_batch_at = models.DateTimeField(null=True)
    revision = models.IntegerField(default=0, help_text="Rises whenever batches arrive")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "browser_id"], name="one_visit_per_id")]

    def __str__(self) -> str:
        return f"Visit {self.pk}"

    def raw_batches(self) -> list[bytes]:
        return [bytes(data) for data in self.batches.order_by("seq").values_list("data", flat=True)]


class Batch(models.Model):
    """Raw data, never changed. Each batch decodes alone; its first byte is its format version."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="batches", db_index=False)
    seq = models.IntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "seq"], name="batch_stored_once")]

    def __str__(self) -> str:
        return f"Batch {self.seq} of visit {self.visit_id}"
