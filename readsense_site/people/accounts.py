"""Who may get an account, and how they sign in."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from sesame.utils import get_query_string

from readsense_site.people.models import Identity, Person, User

LINK_MAIL_JOB = "operations.mail_link"


class SignedInRequest(HttpRequest):
    """The request that a view gets unless it is marked `login_not_required`."""

    user: User


def administrators_only(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: SignedInRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_administrator:
            raise PermissionDenied("This page is for the site's administrators.")
        return view(request, **arguments)

    return guarded


def allow_sign_up(request: HttpRequest) -> None:
    """Called by pages that were opened with a valid join or invitation link."""
    request.session["invited"] = True


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The address or the password is wrong.",
        "email_taken": "This address has an account already. Sign in to it instead.",
        "too_many_login_attempts": "There were too many wrong passwords. Try again in five minutes.",
    }

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return settings.LOGIN_REDIRECT_URL

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return request.session.get("invited", False)

    def clean_email(self, email: str) -> str:
        if email.lower().endswith(".invalid"):  # The demo's accounts are there
            raise ValidationError("Enter an address that can get mail.")
        return email

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        user.person = Person.objects.create(name=form.cleaned_data["name"])
        return super().save_user(request, user, form, commit)

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        # The header already shows who is signed in.
        if not template.endswith("logged_in.txt"):
            super().add_message(request, level, template, *args, **kwargs)


def sign_in_link(user: User) -> str:
    """Works for a day, or until the password changes."""
    return f"{settings.SITE_URL}{reverse('people:sign_in_by_link')}{get_query_string(user)}"


@transaction.atomic
def person_known_as(issuer: str, subject: str, name: str) -> Person:
    new_person: dict[str, Any] = {"person": lambda: Person.objects.create(name=name)}
    identity, _ = Identity.objects.get_or_create(issuer=issuer, subject=subject, defaults=new_person)
    # Any instructor can sign a token, and an account's name shows in other courses too.
    if name and name != identity.person.name and not hasattr(identity.person, "user"):
        identity.person.name = name
        identity.person.save(update_fields=["name"])
    return identity.person
