from django.db import models

from readsense_site.courses.models import TITLE_CHARACTERS, Course, Enrolment
from readsense_site.people.models import NAME_CHARACTERS, Invitation


class Entry(models.Model):
    """A student's line on the course's roster. `identities` keeps the ids that find it again."""

    enrolment = models.OneToOneField(Enrolment, models.CASCADE, related_name="roster_entry")
    name = models.CharField(max_length=NAME_CHARACTERS)
    ids = models.JSONField(default=dict, help_text="By kind, as last imported")
    address = models.EmailField(blank=True, db_index=True, help_text="Where a sign-in link goes")
    scores = models.JSONField(default=dict, help_text="For each item's id, a list of attempts, oldest first")
    awaits_proof = models.BooleanField(
        default=False, help_text="It is on an account that has not yet shown its code or link"
    )
    code_digest = models.CharField(max_length=64, blank=True, db_index=True)
    unused_code = models.CharField(max_length=20, blank=True, help_text="Staff see it until it is first used")

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """An assignment, or one question of a quiz."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="score_items")
    key = models.CharField(max_length=64, help_text="Finds it again in a later import")
    quiz = models.CharField(max_length=TITLE_CHARACTERS, blank=True)
    title = models.CharField(max_length=TITLE_CHARACTERS)
    max_points = models.FloatField(null=True)
    is_shown = models.BooleanField(default=True, help_text="Whether students see their own score")

    class Meta:
        ordering = ["quiz", "pk"]
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_item_per_key")]

    def __str__(self) -> str:
        return f"{self.quiz}: {self.title}" if self.quiz else self.title


class MailedLink(Invitation):
    """Whoever opens it reads the mail of `address`."""

    address = models.EmailField()
    next_path = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Sign-in link for {self.address}"
