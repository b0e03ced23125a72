"""The texts of an eye-tracking study, and its results."""

import re

from django.db import models

from readsense_site.lab.models.files import owns_files
from readsense_site.lab.models.studies import PATH_CHARACTERS, Recording, Study, Upload


class WordBoxes(models.Model):
    """One text's words and their places, from an uploaded file."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="word_boxes")
    name = models.TextField(blank=True, help_text="The text's name within a table of several")
    boxes = models.JSONField(help_text="Left, top, right and bottom of each word, in screen pixels")
    words = models.JSONField()
    word_count = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.name} in {self.upload}" if self.name else str(self.upload)


class Picture(models.Model):
    upload = models.OneToOneField(Upload, models.CASCADE, related_name="picture")
    content_type = models.CharField(max_length=20)
    width_px = models.IntegerField()
    height_px = models.IntegerField()

    def __str__(self) -> str:
        return str(self.upload)


class Stimulus(models.Model):
    """A text that trials show. Files are matched to it by name until a researcher chooses them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    name = models.CharField(max_length=PATH_CHARACTERS, help_text="As the recordings name it")
    title = models.CharField(max_length=PATH_CHARACTERS, help_text="What they showed, where that differs")
    is_matched = models.BooleanField(default=False, help_text="Whether files have been looked for")
    word_boxes = models.ForeignKey(WordBoxes, models.SET_NULL, null=True, blank=True, related_name="stimuli")
    picture = models.ForeignKey(Picture, models.SET_NULL, null=True, blank=True, related_name="stimuli")
    awaited_files = models.ManyToManyField(Upload, related_name="+", help_text="Sent for it, and being read")
    chose_word_boxes = models.BooleanField(default=False)
    chose_picture = models.BooleanField(default=False)
    characters = models.PositiveIntegerField(null=True, blank=True)
    picture_left_px = models.FloatField(null=True, blank=True)
    picture_top_px = models.FloatField(null=True, blank=True)
    picture_width_px = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_stimulus_per_name")]

    def __str__(self) -> str:
        """A long path is told by its last folders, and a long text's opening without its checksum."""
        return "/".join(re.split(r"[/\\]", re.sub(r"… [0-9a-f]{8}$", "…", self.title))[-3:])

    @property
    def twins(self) -> models.QuerySet["Stimulus"]:
        """Itself, and the same text as other readers' recordings name it."""
        return Stimulus.objects.filter(study=self.study_id, title=self.title)

    @property
    def opening(self) -> str:
        return " ".join(self.word_boxes.words[:30]) if self.word_boxes else ""


@owns_files
class GazeResult(models.Model):
    """The latest analysis of a recording."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="gaze")
    method_version = models.IntegerField()
    parameters = models.JSONField(help_text="As used: with the detector and screen that they came to")
    loss = models.FloatField(null=True)
    precision_deg = models.FloatField(null=True)
    accuracy_deg = models.FloatField(null=True)
    trial_count = models.IntegerField()
    pupil_unit = models.CharField(max_length=20)
    means = models.JSONField(help_text="For each measure, its mean and the number of trials that have it")
    unavailable = models.JSONField(help_text="For each measure that no trial has, the reason")
    questions = models.JSONField(help_text="What the researcher could supply")
    common_messages = models.JSONField(help_text="Candidates for trial markers")
    variables = models.JSONField(help_text="The names of its trial variables")
    file = models.FileField(help_text="Its tables, and what each trial's plots need")

    def __str__(self) -> str:
        return f"Result of {self.recording}"


class Trial(models.Model):
    result = models.ForeignKey(GazeResult, models.CASCADE, related_name="trials")
    index = models.IntegerField()
    name = models.TextField()
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="trials")
    has_word_boxes = models.BooleanField(help_text="Whether it was analysed with any")
    row = models.JSONField(help_text="Its row of the trials table")

    class Meta:
        ordering = ["result", "index"]
        constraints = [models.UniqueConstraint(fields=["result", "index"], name="one_trial_per_index")]

    def __str__(self) -> str:
        return self.name if self.name.lower().startswith("trial") else f"trial {self.name}"
