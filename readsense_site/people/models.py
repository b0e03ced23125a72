import secrets
from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone

NAME_CHARACTERS = 150
OIDC_ISSUER = "oidc:"  # Before the issuer of a single sign-on identity
LMS_ADDRESS_ENDING = "@lms.invalid"  # Of the placeholder that an account from an LMS has
INVITATION_LIFETIME = timedelta(days=7)

# Sent with `person` at the start of their erasure, in its transaction.
erasing = Signal()


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def new_code() -> str:
    return secrets.token_urlsafe(12)


class Person(models.Model):
    """Owns all personal data. A person need not have an account."""

    name = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    is_simulated = models.BooleanField(default=False)
    token_salt = models.CharField(
        max_length=20, default=new_code, db_default="", help_text="After a restore, ids are given out again"
    )

    def __str__(self) -> str:
        return self.name or f"Reader {self.pk}"


class Identity(models.Model):
    """How another system names a person. Persons are matched by this, never by name."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_person_per_identity")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class UserManager(BaseUserManager["User"]):
    @transaction.atomic
    def create_user(self, email: str, name: str, **fields: Any) -> "User":
        """An account with no password, which signs in by link until it sets one."""
        user = self.model(email=email.lower(), person=Person.objects.create(name=name), **fields)
        user.set_unusable_password()
        user.save()
        return user


class User(AbstractBaseUser):
    person = models.OneToOneField(Person, models.CASCADE, related_name="user")
    email = models.EmailField(
        unique=True, null=True, blank=True, help_text="Null for an account that a roster made for one course"
    )
    is_active = models.BooleanField(default=True)
    is_confirmed = models.BooleanField(default=False, help_text="Known to belong to its address's owner")
    is_instructor = models.BooleanField(default=False, help_text="May create courses")
    is_researcher = models.BooleanField(default=False, help_text="May create studies")
    is_administrator = models.BooleanField(default=False, help_text="May run the site")
    api_token_digest = models.CharField(max_length=64, blank=True, db_index=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return str(self.person)

    @property
    def is_from_lms(self) -> bool:
        return (self.email or "").endswith(LMS_ADDRESS_ENDING)

    @property
    def shown_address(self) -> str:
        return "" if self.is_from_lms else self.email or ""


def invitation_expiry() -> datetime:
    return timezone.now() + INVITATION_LIFETIME


class Invitation(models.Model):
    """A link that lets one colleague in. Addresses are unverified, so nobody is added by e-mail address."""

    code = models.CharField(max_length=50, unique=True, default=new_secret)
    expires_at = models.DateTimeField(default=invitation_expiry)

    class Meta:
        abstract = True

    def claim(self) -> bool:
        """Use the invitation up. Only one of several simultaneous claims succeeds."""
        deleted, _ = type(self)._default_manager.filter(pk=self.pk, expires_at__gt=timezone.now()).delete()
        return deleted > 0
