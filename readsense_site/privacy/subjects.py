"""Whose data a request may reach."""

from dataclasses import dataclass
from functools import cached_property

from django.core import signing
from django.db.models import QuerySet

from readsense_site.courses.models import Enrolment
from readsense_site.lab.models import Participant
from readsense_site.people.models import Person, User
from readsense_site.profiles.models import Link
from readsense_site.profiles.sharing import links_of
from readsense_site.rosters.models import Entry
from readsense_site.tracking.tokens import grounds

READER_KEY_SALT = "readsense.your-data"
READER_KEY_LIFETIME_S = 900


@dataclass(frozen=True)
class Subject:
    """A person, and what is surely theirs. An administrator checks who is asking, and so reaches more."""

    person: Person
    by_administrator: bool = False

    @cached_property
    def account(self) -> User | None:
        return User.objects.filter(person=self.person).first()

    @cached_property
    def enrolments(self) -> list[Enrolment]:
        return list(self.person.enrolments.select_related("course").order_by("course__title", "pk"))

    @property
    def links(self) -> QuerySet[Link]:
        """Staff may hold the code to a course-only account, so its links are not followed."""
        if self.by_administrator:
            return Link.objects.filter(enrolment__in=self.enrolments)
        return links_of([each.pk for each in self.enrolments])

    @cached_property
    def participants(self) -> list[Participant]:
        """With a code, staff could also move a student's place to an account of their own."""
        links = self.links if self.by_administrator else self.links.filter(is_confirmed=True)
        linked = Participant.objects.filter(pk__in=links.values("participant"))
        return list(linked.select_related("study").order_by("study", "pk"))

    @property
    def unconfirmed_links(self) -> QuerySet[Link]:
        return self.links.exclude(participant__in=self.participants)

    @property
    def unproven_entries(self) -> QuerySet[Entry]:
        """Anyone can sign up with a listed address, so these lines of class lists may be another's."""
        return Entry.objects.filter(enrolment__in=self.enrolments, awaits_proof=True)

    @cached_property
    def entries(self) -> list[Entry]:
        entries = Entry.objects.filter(enrolment__in=self.enrolments).select_related("enrolment__course")
        return [entry for entry in entries.order_by("pk") if self.by_administrator or not entry.awaits_proof]

    @property
    def addresses(self) -> set[str]:
        own = self.account.email if self.account else None
        return {address for address in (own, *(entry.address for entry in self.entries)) if address}


def is_known_by_token_alone(reader: Enrolment) -> bool:
    """A course page's scripts can read a token, so it must open no account and no other course."""
    return (
        not hasattr(reader.person, "user") and not reader.is_staff and reader.person.enrolments.count() == 1
    )


def reader_key(reader: Enrolment) -> str:
    return signing.dumps([reader.pk, grounds(reader)], salt=READER_KEY_SALT)


def key_holder(key: str) -> Subject | None:
    try:
        enrolment_id, given_for = signing.loads(key, salt=READER_KEY_SALT, max_age=READER_KEY_LIFETIME_S)
    except signing.BadSignature:
        return None
    reader = Enrolment.objects.filter(pk=enrolment_id).first()
    is_valid = reader and grounds(reader) == given_for and is_known_by_token_alone(reader)
    return Subject(reader.person) if reader and is_valid else None
