from datetime import timedelta
from typing import Any

from django.db import connection, models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from readsense_site.courses.models import Enrolment, Page

MAYBE_OPEN_FOR = timedelta(hours=4)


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


@receiver(pre_delete, sender=Visit)
def hold_off_ingest(instance: Visit, **_: Any) -> None:
    """On PostgreSQL, a batch that arrived while the others were being deleted would undo the deletion."""
    is_recent = timezone.now() - (instance.last_batch_at or instance.started_at) < MAYBE_OPEN_FOR
    if is_recent and connection.features.has_select_for_update:
        Visit.objects.select_for_update().filter(pk=instance.pk).exists()
