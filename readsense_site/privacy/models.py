from django.db import models

from readsense_site.courses.models import Course, Enrolment
from readsense_site.lab.models import Participant, Study
from readsense_site.people.models import Person
from readsense_site.profiles.models import Link


class Way(models.TextChoices):
    PAGE = "page", "Viewed"
    DOWNLOAD = "download", "Downloaded"
    API = "api", "Fetched by a program"


class Access(models.Model):
    """Someone looked at another's data. Exactly one of the five links says whose."""

    viewer = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, null=True, related_name="accesses")
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="+")
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    what = models.TextField()
    way = models.CharField(max_length=10, choices=Way)
    at = models.DateTimeField(db_index=True)
    fingerprint = models.CharField(
        max_length=64, unique=True, help_text="The same for repeats within an hour"
    )

    def __str__(self) -> str:
        return f"{self.get_way_display()}: {self.what}"


class Notice(models.Model):
    """Tells a study's researchers of an erasure. It holds the code until they dismiss it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erasure_notices")
    code = models.TextField()
    is_erased = models.BooleanField(help_text="False if only the link went, as its student was not proven")
    files = models.IntegerField(default=0)
    sharers = models.IntegerField(default=0, help_text="Other participants whose original went too")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Erasure in {self.study}"


class Claim(models.Model):
    """A student asks researchers to confirm that their account is the participant's."""

    link = models.OneToOneField(Link, models.CASCADE, related_name="claim")

    def __str__(self) -> str:
        return f"Claim to {self.link}"
