"""Everything here is derived, and is rebuilt rather than changed. `tally` fields hold a packed `Tally`."""

from collections.abc import Collection
from typing import Any

from django.db import models
from django.dispatch import receiver

from readsense_site.courses.models import Course, Enrolment, Page, Section
from readsense_site.courses.removals import reading_removed
from readsense_site.tracking.models import Visit


class VisitResult(models.Model):
    visit = models.OneToOneField(Visit, models.CASCADE, primary_key=True, related_name="result")
    input_revision = models.IntegerField()
    method_version = models.IntegerField()
    ended_at = models.DateTimeField()
    reading_s = models.FloatField()
    progress = models.FloatField(help_text="How far through the page's words the reader got, 0 to 1")
    layout = models.JSONField(help_text="[block id, text hash] in document order")
    tally = models.BinaryField()
    timeline = models.BinaryField(help_text="Packed rows of start_ms, end_ms, pattern, index in layout or -1")
    gaze_quality = models.JSONField(null=True, help_text="Null without webcam gaze")
    gaze_tally = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"Result of visit {self.pk}"


class StudentPageSummary(models.Model):
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="page_summaries", db_index=False)
    page = models.ForeignKey(Page, models.CASCADE, related_name="student_summaries")
    visits = models.IntegerField()
    reading_s = models.FloatField()
    progress = models.FloatField()
    last_read_at = models.DateTimeField()
    daily_s = models.JSONField(help_text="Reading time by ISO date")
    layout = models.JSONField(help_text="That of the latest visit")
    tally = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "page"], name="one_summary_per_reader")]

    def __str__(self) -> str:
        return f"{self.enrolment} on {self.page}"


class StudentSummary(models.Model):
    enrolment = models.OneToOneField(Enrolment, models.CASCADE, primary_key=True, related_name="summary")
    updated_at = models.DateTimeField(auto_now=True)
    pages = models.IntegerField()
    reading_s = models.FloatField()
    progress = models.FloatField(null=True, help_text="The mean over pages")
    last_read_at = models.DateTimeField(null=True)
    main_topic_id = models.BigIntegerField(null=True)
    daily_s = models.JSONField()
    topics = models.JSONField(help_text="[focus seconds, words, blocks] by topic id")
    areas = models.JSONField(help_text="Merged interests: topic id, direction, weight_s, total_s")
    tally = models.BinaryField(help_text="Totals, and the interest matrix's row for each block")

    def __str__(self) -> str:
        return f"Summary of {self.enrolment}"


class PageSummary(models.Model):
    """One for the whole class, and one for each section."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="summaries")
    section = models.ForeignKey(Section, models.CASCADE, null=True, related_name="+")
    readers = models.IntegerField()
    finished = models.IntegerField()
    median_reading_s = models.FloatField(null=True)
    median_progress = models.FloatField(null=True)
    reach = models.JSONField(help_text="The share of readers who got at least 0%, 1%, ... 100% through")
    layout = models.JSONField(help_text="Block ids of the page as most recent readers saw it")
    tally = models.BinaryField()
    gaze_tally = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"Summary of {self.page}"


class CourseSummary(models.Model):
    """One for the whole class, and one for each section."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="summaries")
    section = models.ForeignKey(Section, models.CASCADE, null=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)
    students = models.IntegerField()
    readers = models.IntegerField()
    median_reading_s = models.FloatField(null=True)
    days = models.JSONField(help_text="[readers, reading seconds] by ISO date")
    topic_s = models.JSONField(help_text="The class's focus time by topic id")

    def __str__(self) -> str:
        return f"Summary of {self.course}"


@receiver(reading_removed)
def drop_class_summaries(course_id: int, page_ids: Collection[int], **_: Any) -> None:
    PageSummary.objects.filter(page__in=page_ids).delete()
    CourseSummary.objects.filter(course=course_id).delete()
