"""Giving roles. Anyone with a join link can sign up under any address, so an address alone earns none."""

from collections.abc import Collection
from typing import Any

from allauth.account.signals import password_reset
from django.db import transaction
from django.dispatch import receiver

from readsense_site.people.models import OIDC_ISSUER, User

ROLES = {
    "instructor": "may create courses",
    "researcher": "may create studies",
    "administrator": "may run the site",
}


def roles_of(user: User) -> list[str]:
    return [role for role in ROLES if getattr(user, f"is_{role}")]


@transaction.atomic
def set_roles(user: User, roles: Collection[str]) -> bool:
    """True if the account had to be handed over first, so that its owner now needs a sign-in link."""
    needs_link = not user.is_confirmed and not set(roles) <= set(roles_of(user))
    if needs_link:
        hand_over(user)
    for role in ROLES:
        setattr(user, f"is_{role}", role in roles)
    user.save(update_fields=[f"is_{role}" for role in ROLES])
    return needs_link


@transaction.atomic
def hand_over(user: User) -> None:
    """Closes every way in, so that the account belongs to whoever gets its next sign-in link."""
    user.set_unusable_password()  # A new random value, which also ends sessions and earlier links
    user.save(update_fields=["password"])
    _confirm(user)


@receiver(password_reset)
def confirm_by_mail(user: User, **_: Any) -> None:
    """The address's owner takes the account back from anyone who signed up under it."""
    if not user.is_confirmed:
        _confirm(user)


def _confirm(user: User) -> None:
    user.person.identities.filter(issuer__startswith=OIDC_ISSUER).delete()
    user.api_token_digest, user.is_confirmed = "", True
    user.save(update_fields=["api_token_digest", "is_confirmed"])
