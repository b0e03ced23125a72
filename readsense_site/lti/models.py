"""django-lti keeps our keys, and the platforms' registrations and deployments.

Its tables of users and courses stay empty: they would hold a second copy of every name and address.
"""

from hashlib import sha256
from typing import Any

from django.db import models, transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from lti_tool.models import LtiDeployment, LtiRegistration

from readsense_site.courses.models import TITLE_CHARACTERS, Course, Enrolment, Page
from readsense_site.people.models import Invitation, Person, User, erasing, new_code

ISSUER_PREFIX = "lti:"


class Platform(LtiRegistration):
    origins = models.JSONField(default=list, help_text="Where people open it. Only these may frame our pages")
    has_locked_numbers = models.BooleanField(default=False, help_text="Students cannot edit their own")

    def __str__(self) -> str:
        return self.name


class RegistrationLink(Invitation):
    """Lets the LMS at `origin` register itself, once."""

    name = models.CharField(max_length=255)
    origin = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.name


class UsedNonce(models.Model):
    """In the database, so that no web process accepts a launch which another has seen."""

    value = models.CharField(max_length=64, primary_key=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.value


class Launch(Invitation):
    """A verified launch, kept until its person is signed in or has chosen a reading."""

    deployment = models.ForeignKey(LtiDeployment, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="lms_launches")
    claims = models.JSONField(help_text="A messages.Claims")

    def __str__(self) -> str:
        return f"Launch by {self.user}"


class Context(models.Model):
    """A course in the LMS."""

    deployment = models.ForeignKey(LtiDeployment, models.CASCADE, related_name="+")
    lms_id = models.CharField(max_length=255)
    title = models.CharField(max_length=TITLE_CHARACTERS)
    course = models.OneToOneField(
        Course, models.SET_NULL, null=True, related_name="lms", help_text="Null once disconnected or deleted"
    )
    members_url = models.TextField(blank=True, help_text="Empty if the LMS offers no Names and Roles")
    launched_at = models.DateTimeField(null=True)
    is_syncing = models.BooleanField(default=False)
    sync_tried_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    sync_error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deployment", "lms_id"], name="one_context_per_id")]

    def __str__(self) -> str:
        return self.title


class Member(models.Model):
    """An enrolment that follows the LMS. Syncs leave all others alone."""

    enrolment = models.OneToOneField(Enrolment, models.CASCADE, related_name="lms_member")
    confirmed_at = models.DateTimeField(help_text="When the LMS last gave their role")
    has_left = models.BooleanField(default=False)
    sections = models.JSONField(default=list, help_text="The names that the LMS last gave")

    def __str__(self) -> str:
        return str(self.enrolment)


@receiver(pre_delete, sender=Member)
def forget_if_never_seen(instance: Member, **_: Any) -> None:
    """Someone who was only ever a name on a class list goes with their last course."""
    unseen = Person.objects.filter(enrolments=None, user__last_login=None, user__lms_launches=None)
    transaction.on_commit(unseen.filter(pk=instance.enrolment.person_id).delete)


class ErasedSubject(models.Model):
    """Stops a sync from bringing back someone who was erased. Only a launch of their own does that."""

    digest = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.digest


def digest_of(identity_issuer: str, subject: str) -> str:
    return sha256(f"{identity_issuer}\n{subject}".encode()).hexdigest()


@receiver(erasing)
def keep_out_of_syncs(person: Person, **_: Any) -> None:
    for identity in person.identities.filter(issuer__startswith=ISSUER_PREFIX):
        ErasedSubject.objects.get_or_create(digest=digest_of(identity.issuer, identity.subject))


class Link(models.Model):
    """What a link in the LMS opens in one course. A copy of the LMS course has links with the same codes."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="links")
    code = models.CharField(max_length=20, default=new_code)
    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    page = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["code", "course"], name="one_reading_per_link")]

    def __str__(self) -> str:
        return f"Link to {self.page}"
