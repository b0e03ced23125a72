"""What every kind of recording shares."""

from pathlib import PurePosixPath
from typing import Any

from django.db import models

from readsense_site.lab.models.files import owns_files
from readsense_site.people.models import Invitation, Person

CODE_CHARACTERS = 100
PATH_CHARACTERS = 500


class Study(models.Model):
    title = models.CharField(max_length=200)
    members = models.ManyToManyField(Person, related_name="studies")
    is_simulated = models.BooleanField(default=False)
    settings = models.JSONField(default=dict, help_text="Analysis settings, by kind of recording")
    revision = models.BigIntegerField(default=1, help_text="Rises with each change, for open pages")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title


class StudyInvitation(Invitation):
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")

    def __str__(self) -> str:
        return f"Invitation to {self.study}"


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.CharField(max_length=CODE_CHARACTERS)

    class Meta:
        ordering = ["code"]
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_participant_per_code")]

    def __str__(self) -> str:
        return self.code


class Mapping(models.Model):
    """How to read the study's tables that have one set of columns."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="mappings")
    columns_digest = models.CharField(max_length=64)
    kind = models.CharField(max_length=20)
    settings = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "columns_digest"], name="one_mapping_per_columns")
        ]

    def __str__(self) -> str:
        return f"Columns of a {self.kind} table"


@owns_files
class Upload(models.Model):
    """One original file, as it was sent or as it came out of a zip."""

    class State(models.TextChoices):
        NEW = "new", "Waiting"
        WAITING = "waiting", "Reading"
        MATCHING = "matching", "Matching to trials"
        NEEDS_MAPPING = "needs_mapping", "Needs its columns"
        FAILED = "failed", "Failed"
        IMPORTED = "imported", "Imported"
        UNPACKED = "unpacked", "Unpacked"
        COMPANION = "companion", "Companion file"
        UNUSED = "unused", "Not used"
        REPEAT = "repeat", "Repeat"

    BUSY = (State.NEW, State.WAITING, State.MATCHING)
    STUCK = (State.NEEDS_MAPPING, State.FAILED)

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    path = models.CharField(max_length=PATH_CHARACTERS, help_text="With the folders that it was sent in")
    file = models.FileField(blank=True)
    size_bytes = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64)
    batch = models.UUIDField(help_text="The same for files that arrived together")
    archive = models.ForeignKey("self", models.SET_NULL, null=True, related_name="members")
    copies = models.ManyToManyField(
        "self",
        symmetrical=False,
        related_name="copied_in",
        help_text="Earlier uploads that this file or zip repeats",
    )
    companions = models.ManyToManyField("self", symmetrical=False, related_name="companion_of")
    state = models.CharField(max_length=20, choices=State, default=State.NEW)
    message = models.TextField(blank=True, help_text="What it holds, or why it failed")
    table = models.JSONField(default=dict, help_text="Of a table in no known format: columns and first rows")
    columns_digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["study", "sha256"]), models.Index(fields=["study", "state"])]

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


@owns_files
class Recording(models.Model):
    """One person's part of an upload. All analysis reads this, so it outlives an erased original."""

    class State(models.TextChoices):
        WAITING = "waiting", "Analysing"
        READY = "ready", "Ready"
        FAILED = "failed", "Failed"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="recordings")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="recordings")
    part = models.TextField(help_text="Tells it from the upload's other recordings")
    source_digest = models.CharField(max_length=64, db_index=True, help_text="Of its original files")
    kind = models.CharField(max_length=20)
    file = models.FileField()
    format = models.CharField(max_length=100)
    rate_hz = models.FloatField(null=True)
    duration_s = models.FloatField(null=True)
    settings = models.JSONField(default=dict, help_text="Analysis settings of its own")
    revision = models.BigIntegerField(default=1, help_text="Rises each time analysis is asked for")
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    message = models.TextField(blank=True, help_text="Its quality in a few words, or why analysis failed")
    flags: Any = models.JSONField(default=list, help_text="A sentence for each doubt about its quality")

    def __str__(self) -> str:
        return f"{self.participant} ({self.format})"


class ErasedCode(models.Model):
    """Keeps a file that was still unread at an erasure from bringing that participant back."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erased_codes")
    digest = models.CharField(max_length=64)
    erased_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"An erased code of {self.study}"
