"""The account of someone whom an LMS vouches for.

It is never an account that has a password, so a platform can reach nothing but what was opened through it.
Its address is a placeholder: an account without any is a roster's, to which staff can get a code.
"""

from uuid import uuid4

from django.contrib.auth.hashers import make_password
from django.db import transaction

from readsense_site.lti.messages import Participant
from readsense_site.lti.models import ISSUER_PREFIX, ErasedSubject, digest_of
from readsense_site.people.accounts import person_known_as
from readsense_site.people.models import LMS_ADDRESS_ENDING, User


def identity_issuer(issuer: str) -> str:
    """Set apart from rosters, host sites and single sign-on, whatever a platform calls itself."""
    return f"{ISSUER_PREFIX}{issuer}"


def known_account(issuer: str, subject: str) -> User | None:
    users = User.objects.select_related("person")
    return users.filter(
        person__identities__issuer=identity_issuer(issuer), person__identities__subject=subject
    ).first()


def account_of(issuer: str, participant: Participant) -> User:
    return _made_or_renamed(known_account(issuer, participant.subject), issuer, participant)


def listed_account_of(issuer: str, participant: Participant) -> User | None:
    """For a name on a class list. None for someone who was erased, and has not been here since."""
    user = known_account(issuer, participant.subject)
    digest = digest_of(identity_issuer(issuer), participant.subject)
    if user is None and ErasedSubject.objects.filter(digest=digest).exists():
        return None
    return _made_or_renamed(user, issuer, participant)


@transaction.atomic
def _made_or_renamed(user: User | None, issuer: str, participant: Participant) -> User:
    if user is None:
        user, _ = User.objects.get_or_create(
            person=person_known_as(identity_issuer(issuer), participant.subject, participant.name),
            defaults={"email": f"{uuid4().hex}{LMS_ADDRESS_ENDING}", "password": make_password(None)},
        )
    elif participant.name not in ("", user.person.name):
        user.person.name = participant.name
        user.person.save(update_fields=["name"])
    return user


def sign_out_everyone(issuer: str) -> None:
    """Sessions and the snippet's tokens both end when the password changes, even an unusable one."""
    users = User.objects.filter(person__identities__issuer=identity_issuer(issuer))
    users.update(password=make_password(None), api_token_digest="")
