"""What an administrator does to other people's accounts."""

import logging
from collections.abc import Collection

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.template.loader import render_to_string

from analytics.errors import InputError
from readsense_site.jobs import outbox
from readsense_site.people.accounts import LINK_MAIL_JOB, sign_in_link
from readsense_site.people.models import Person, User
from readsense_site.people.roles import hand_over, set_roles
from readsense_site.rosters.identities import comparable
from readsense_site.web.listing import folded

logger = logging.getLogger(__name__)


def everyone() -> QuerySet[Person]:
    return Person.objects.order_by(Lower("name"), "pk")


def matching(people: QuerySet[Person], search: str) -> list[int]:
    """By name, address or any id. In Python, since the databases fold case and accents differently."""
    words = [comparable(word) for word in folded(search).split()]  # Rosters keep ids without leading zeros
    known = people.values_list("pk", "name", "user__email", "identities__subject")
    found: dict[int, None] = {}
    for pk, name, email, subject in known.iterator():
        text = f"{name or f'Reader {pk}'} {email or ''} {subject or ''}"
        text = text.lower() if text.isascii() else folded(text)
        if all(word in text for word in words):
            found[pk] = None
    return list(found)


@transaction.atomic
def invite(email: str, name: str, roles: Collection[str], by: User) -> User:
    user = User.objects.create_user(email, name, is_confirmed=True)
    change_roles(user, roles, by)
    return user


def change_roles(user: User, roles: Collection[str], by: User) -> bool:
    """True if the account's owner now needs a sign-in link."""
    if user == by:
        if "administrator" not in roles:
            raise InputError("Only another administrator can take that role from you.")
        user.is_confirmed = True  # So that nobody shuts themselves out
    _log(by, f"set the roles to {sorted(roles)}", user)
    return set_roles(user, roles)


def set_active(user: User, is_active: bool, by: User) -> None:
    if user == by:
        raise InputError("Only another administrator can deactivate your account.")
    user.is_active = is_active
    user.save(update_fields=["is_active"])
    _log(by, "allowed sign-in" if is_active else "stopped sign-in", user)


def reset_sign_in(user: User, by: User) -> None:
    """Closing the other ways in means that nobody can use the new link without the owner noticing."""
    if user == by:
        raise InputError("Change your own password on your account page.")
    hand_over(user)
    _log(by, "made a sign-in link", user)


def deliver_link(user: User) -> str | None:
    """The link to pass on, or None if it goes by mail, so that the administrator never holds it."""
    if not settings.CAN_SEND_MAIL:
        return sign_in_link(user)
    outbox.enqueue(LINK_MAIL_JOB, [user.pk])
    outbox.hurry(LINK_MAIL_JOB, user.pk)
    return None


def mail_link(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id, is_active=True):
        text = render_to_string("operations/link_mail.txt", {"url": sign_in_link(user)})
        mail(user, "Your ReadSense sign-in link", text)


def mail(user: User, subject: str, text: str) -> None:
    send_mail(subject, text, None, [user.email or ""])


def _log(by: User, deed: str, user: User) -> None:
    logger.warning("Administrator (person %s) %s for person %s", by.person_id, deed, user.person_id)
