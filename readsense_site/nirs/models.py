from typing import Any

from django.db import models

from analytics.nirs.quality import ChannelQuality
from readsense_site.lab.models import Participant, Recording, Study
from readsense_site.lab.models.files import owns_files

NIRS = "nirs"


@owns_files
class Signals(models.Model):
    """A recording as the study's preprocessing and trial rule make it."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="nirs")
    origin = models.TextField(help_text="The path of its original, which may since have been erased")
    digest = models.CharField(max_length=64, help_text="Of the measurements, before any preprocessing")
    description = models.JSONField(help_text="As `readsense inspect` prints it")
    channels = models.JSONField(help_text="The quality of each source-detector pair")
    markers = models.JSONField()
    trials = models.JSONField(help_text="Numbered within this recording")
    gaps = models.JSONField(help_text="By trial number, the pairs that miss most of it")
    file = models.FileField(help_text="Its haemoglobin, for plots")

    def __str__(self) -> str:
        return f"Signals of {self.recording}"

    @property
    def pairs(self) -> list[str]:
        return [channel["pair"] for channel in self.channels]

    @property
    def quality(self) -> list[ChannelQuality]:
        return [ChannelQuality(**fields) for fields in self.channels]


class Answer(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="nirs_answers")
    trial = models.PositiveIntegerField(help_text="From 1, through all of the participant's recordings")
    correct = models.BooleanField(null=True)
    rating = models.FloatField(null=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "trial"], name="one_answer_per_trial")]

    def __str__(self) -> str:
        return f"Trial {self.trial} of {self.participant}"


class Run(models.Model):
    """The work of training one model of comprehension, in steps."""

    class State(models.TextChoices):
        RUNNING = "running", "Running"
        CANCELLED = "cancelled", "Cancelled"
        FAILED = "failed", "Failed"
        DONE = "done", "Done"

    study = models.ForeignKey(Study, models.CASCADE, related_name="nirs_runs")
    number = models.PositiveIntegerField()
    parameters = models.JSONField(help_text="All that the result depends on, as it was at the start")
    channels = models.JSONField()
    acquisition = models.JSONField(null=True, help_text="An analytics.nirs.acquisition.Acquisition")
    trial_count = models.PositiveIntegerField(help_text="0 while it waits to be planned anew")
    inputs_digest = models.CharField(max_length=64, help_text="Of its trials, labels and channels")
    notes = models.JSONField(help_text="What it leaves out or reuses")
    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    message = models.TextField(blank=True, help_text="Why it failed")
    work_total = models.FloatField(help_text="The sum of its steps' work")
    work_done = models.FloatField(default=0)
    work_done_before = models.FloatField(default=0, help_text="When it was last started")
    started_at = models.DateTimeField(help_text="Or last resumed")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_run_per_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    @property
    def report(self) -> dict[str, Any] | None:
        """Its model's, once it is done."""
        return self.predictor.report


class RunTrial(models.Model):
    """A labelled trial as a run took it, and its held-out estimate."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="trials")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="nirs_run_trials")
    person = models.PositiveIntegerField(help_text="Tells the run's people apart")
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    start_s = models.FloatField()
    end_s = models.FloatField()
    recipe = models.CharField(
        max_length=64, db_index=True, help_text="A digest of what its features depend on"
    )
    label = models.PositiveSmallIntegerField()
    fold = models.PositiveSmallIntegerField(null=True)
    vote_shares = models.JSONField(null=True, help_text="By class")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Trial {self.number} of {self.recording}"


class ChannelFeatures(models.Model):
    """What is kept of one channel's decomposition in one trial, for every run with the same recipe."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="nirs_features")
    recipe = models.CharField(max_length=64)
    pair = models.TextField()
    values = models.BinaryField(help_text="One record of analytics.nirs.features.FEATURES")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recipe", "pair"], name="one_decomposition_per_recipe")
        ]

    def __str__(self) -> str:
        return f"Features of {self.pair}"


class Step(models.Model):
    """A few seconds of a run. A stage begins when the one before it is done."""

    class Stage(models.IntegerChoices):
        DECOMPOSE = 1, "Decomposing the trials"
        SEARCH = 2, "Searching channels and k"
        TEST = 3, "Testing on the people held out"

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    stage = models.PositiveSmallIntegerField(choices=Stage)
    index = models.BigIntegerField(help_text="Within its stage; to decompose, the id of a RunTrial")
    pairs = models.JSONField(default=list, help_text="To decompose")
    work = models.FloatField(help_text="Rough CPU seconds, to weigh progress by")
    is_queued = models.BooleanField(default=False)
    is_done = models.BooleanField(default=False)
    result = models.BinaryField(default=b"")

    class Meta:
        indexes = [models.Index(fields=["run", "is_done", "stage", "id"])]

    def __str__(self) -> str:
        return f"{self.get_stage_display()} ({self.index})"
