from collections.abc import Collection
from typing import Any

from django.db import models
from django.dispatch import receiver

from readsense_site.courses.models import Enrolment, Page, Topic
from readsense_site.courses.removals import reading_removed


class Outcome(models.Model):
    """Derived: one student's reading, rating and answers on one page, whatever they now share."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="outcomes", db_index=False)
    page = models.ForeignKey(Page, models.CASCADE, related_name="outcomes")
    facts = models.TextField(help_text="An outcomes.Facts, as JSON")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "page"], name="one_outcome_per_reader")]

    def __str__(self) -> str:
        return f"{self.enrolment} on {self.page}"


class Outline(models.Model):
    """Derived: a page's present blocks, how hard each is, and the length of each of its versions."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="outline")
    readers = models.IntegerField(help_text="Students who share their reading of it")
    versions = models.JSONField(help_text="Rows of versions.Version, oldest first")
    slowness = models.JSONField(help_text="By section id, or 0 for the class: [block id, ratio] rows")
    passages = models.BinaryField(help_text="A Tally over the blocks: words, kind, s_per_word, difficulty")

    def __str__(self) -> str:
        return f"Outline of {self.page}"


class Level(models.IntegerChoices):
    SIMPLE = 1
    MEDIUM = 2
    HARD = 3


class TopicLevel(models.Model):
    """How hard staff say that a topic is. It orders personal tracks."""

    topic = models.OneToOneField(Topic, models.CASCADE, primary_key=True, related_name="staff_level")
    level = models.IntegerField(choices=Level)

    def __str__(self) -> str:
        return self.get_level_display()


@receiver(reading_removed)
def drop_class_pace(page_ids: Collection[int], **_: Any) -> None:
    Outline.objects.filter(page__in=page_ids).update(slowness={})
