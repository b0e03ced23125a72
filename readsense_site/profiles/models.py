from django.db import models

from readsense_site.courses.models import Course, Enrolment
from readsense_site.lab.models import Participant, Study
from readsense_site.people.models import Invitation
from readsense_site.rosters.models import Entry


class AdmissionInvitation(Invitation):
    """Staff send it to a researcher, who uses it for one study."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="admission_invitations")

    def __str__(self) -> str:
        return f"Invitation of a study to {self.course}"


class Admission(models.Model):
    """A course lets a study's researchers name its students."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="admissions")
    study = models.ForeignKey(Study, models.CASCADE, related_name="admissions")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["course", "study"], name="admitted_once")]

    def __str__(self) -> str:
        return f"{self.study} in {self.course}"


class Link(models.Model):
    """A researcher's word that a participant is a student. It is never edited, so a new link asks anew."""

    admission = models.ForeignKey(Admission, models.CASCADE, related_name="links")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="links")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="lab_links")
    roster_entry = models.ForeignKey(
        Entry, models.CASCADE, null=True, related_name="+", help_text="The student's, when it was made"
    )
    is_shared = models.BooleanField(null=True, help_text="The latest entry of the consent log, if any")
    is_confirmed = models.BooleanField(
        db_default=False,
        default=False,
        help_text="Researchers vouch for the account, and not just the roster's line",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["admission", "participant"], name="one_student_per_participant"),
            models.UniqueConstraint(fields=["admission", "enrolment"], name="one_participant_per_student"),
        ]

    def __str__(self) -> str:
        return f"Link {self.pk}: participant {self.participant} of {self.participant.study}"
