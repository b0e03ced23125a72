"""Trained models, what they learn from, and their estimates. Each belongs to a study or to a course."""

from django.db import models

from readsense_site.courses.models import Course, Enrolment
from readsense_site.lab.models import Participant, Study
from readsense_site.nirs.models import Run
from readsense_site.rosters.models import Item
from readsense_site.tracking.models import Visit

NAME_CHARACTERS = 200
CLASS_CHARACTERS = 60


class InPlace(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="%(class)ss")
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="%(class)ss")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class AboutPerson(models.Model):
    """With neither link, the person is known only by their code in a study's table."""

    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="+")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, null=True, related_name="+")
    code = models.TextField(blank=True)
    trial = models.TextField(blank=True, help_text="The text or page; empty for the person as a whole")

    class Meta:
        abstract = True


class Sheet(InPlace):
    """An imported table of labels, exam scores or per-trial features."""

    name = models.CharField(max_length=NAME_CHARACTERS)
    label = models.TextField(blank=True, help_text="The name of its label column")
    features = models.JSONField(default=list)
    scores = models.JSONField(default=list, help_text="The names of its exam scores")
    device = models.CharField(max_length=20, help_text="The class of device behind its features")

    def __str__(self) -> str:
        return self.name


class SheetRow(AboutPerson):
    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="rows")
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="imported_rows")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, null=True, related_name="imported_rows")
    label = models.JSONField(null=True, help_text="A number or a class")
    numbers = models.JSONField(help_text="Features and exam scores, by name")
    duration_s = models.FloatField(null=True)
    correct = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Row of {self.sheet}"


class TrajectoryClass(models.Model):
    """The class that staff gave to a visit's pointer path."""

    visit = models.OneToOneField(Visit, models.CASCADE, primary_key=True, related_name="trajectory_class")
    name = models.CharField(max_length=CLASS_CHARACTERS)

    def __str__(self) -> str:
        return self.name


class State(models.TextChoices):
    WORKING = "working"
    READY = "ready"
    FAILED = "failed"


class Predictor(InPlace):
    """A model: what was asked for and, once trained, its report and its saved form."""

    kind = models.CharField(max_length=30, help_text="A key of analytics.models.KINDS")
    data = models.CharField(max_length=30, help_text="A key of sources.data_choices")
    label = models.TextField(help_text="A key of labels.label_choices")
    label_name = models.TextField()
    scores = models.ForeignKey(Sheet, models.CASCADE, null=True, related_name="+")
    score_item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    run = models.OneToOneField(Run, models.CASCADE, null=True, help_text="What trains an fNIRS model")
    file_name = models.CharField(
        max_length=NAME_CHARACTERS, blank=True, default="", help_text="If it was uploaded"
    )
    card = models.JSONField(
        null=True, help_text="What an uploaded model's file says of it, without its people"
    )
    settings = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True, help_text="The step under way, or why training failed")
    revision = models.BigIntegerField(default=1, help_text="Rises each time training is asked for")
    has_signal = models.BooleanField(null=True)
    uses_gaze = models.BooleanField(default=False, help_text="Whether it learnt from a course's webcams")
    is_simulated = models.BooleanField(default=False)
    report = models.JSONField(null=True)
    saved = models.BinaryField(null=True, help_text="analytics.models.Model.to_bytes")
    participants = models.ManyToManyField(Participant, related_name="trained_predictors")
    enrolments = models.ManyToManyField(Enrolment, related_name="trained_predictors")

    def __str__(self) -> str:
        return f"Model {self.pk}"


class Application(InPlace):
    """A model applied to some data, which may be another study's or course's."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="applications")
    data = models.CharField(max_length=30)
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    message = models.TextField(blank=True, help_text="Why the model refused the data")
    skipped = models.JSONField(default=dict, help_text="For each reason, how many people got no estimate")

    def __str__(self) -> str:
        return f"Application of {self.predictor}"


class Estimate(AboutPerson):
    """Read these through estimates.py, which checks consent and the site's setting."""

    application = models.ForeignKey(Application, models.CASCADE, related_name="estimates")
    value = models.JSONField(help_text="A number or a class")
    error = models.FloatField(null=True, help_text="Held out: in the label's units, or the share wrong")
    is_held_out = models.BooleanField(help_text="Whether the person is in the training set")
    shares = models.JSONField(default=dict, help_text="The probability of each class")
    neighbours = models.JSONField(default=list)
    path = models.JSONField(null=True, help_text="The trajectory that was classified, as x and y")

    def __str__(self) -> str:
        return str(self.value)
