"""Personal codes, for students whom no mail can reach."""

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.crypto import get_random_string

from readsense_site.courses.models import Role
from readsense_site.people.api_tokens import digest
from readsense_site.people.models import User
from readsense_site.rosters.models import Entry

ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # Without look-alikes. Twelve of them hold 59 bits


def open_entries() -> QuerySet[Entry]:
    """Those that a code or link opens. Once an account has proved one its own, only the account does."""
    entries = Entry.objects.filter(Q(awaits_proof=True) | Q(enrolment__person__user__email__isnull=True))
    return entries.filter(enrolment__role=Role.STUDENT).select_related(
        "enrolment__course", "enrolment__person__user"
    )


def entries_with_codes() -> QuerySet[Entry]:
    """Staff get no code for a student who can have a link, since a code lets its holder in."""
    return open_entries().filter(address="") if settings.CAN_SEND_MAIL else open_entries()


def code_digest(typed: str) -> str:
    return digest("".join(filter(str.isalnum, typed)).upper())


def give_code(entry: Entry) -> Entry:
    entry.unused_code = "-".join(get_random_string(4, ALPHABET) for _ in range(3))
    entry.code_digest = code_digest(entry.unused_code)
    return entry


@transaction.atomic
def replace_code(entry: Entry) -> None:
    """Also signs out whoever used the old one."""
    give_code(entry).save(update_fields=["unused_code", "code_digest"])
    for user in User.objects.filter(person=entry.enrolment.person_id, email=None):
        user.set_unusable_password()
        user.save(update_fields=["password"])


def use_code(typed: str) -> Entry | None:
    entry = open_entries().filter(code_digest=code_digest(typed)).first()
    if entry:
        Entry.objects.filter(pk=entry.pk, code_digest=entry.code_digest).update(unused_code="")
    return entry
