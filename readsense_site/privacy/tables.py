"""The terms in which inventory.py declares each table."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet

from readsense_site.courses.models import Enrolment
from readsense_site.lab.models import Participant
from readsense_site.people.models import Person
from readsense_site.privacy.subjects import Subject

Model = type[models.Model]
Row = dict[str, Any]
# Columns that are never downloaded, in whichever table they turn up.
SECRET = re.compile(r"password|secret|token|digest|private|unused_code")


@dataclass(frozen=True)
class Impersonal:
    reason: str


@dataclass(frozen=True)
class Personal:
    purpose: str
    lookups: Sequence[str] = ()
    find: Callable[[Subject], Q] | None = None  # For rows that no foreign key ties to their person
    hidden: Sequence[str] = ()  # Columns that are secret, or about other people
    download: Callable[[Subject], Iterable[Row]] | None = None  # Where whole rows would not do
    goes_with: str = ""  # What erases the rows, if they are not simply deleted

    def rows(self, model: Model, subject: Subject) -> QuerySet[Any]:
        owners: dict[Model, Sequence[models.Model]] = {
            Person: [subject.person],
            Enrolment: subject.enrolments,
            Participant: subject.participants,
        }
        theirs = self.find(subject) if self.find else Q(pk__in=[])
        for lookup in self.lookups:
            theirs |= Q(**{f"{lookup}__in": [owner.pk for owner in owners[owner_of(model, lookup)]]})
        return model._default_manager.filter(theirs).order_by("pk")

    def is_erased_by_cascade(self, model: Model) -> bool:
        keys = (key for lookup in self.lookups for key in keys_along(model, lookup))
        return not self.find and all(key.remote_field.on_delete is models.CASCADE for key in keys)

    def columns(self, model: Model) -> list[Any]:
        fields = model._meta.concrete_fields
        return [field for field in fields if field.name not in self.hidden and not SECRET.search(field.name)]


def keys_along(model: Model, lookup: str) -> Iterator[Any]:
    for name in [] if lookup == "pk" else lookup.split("__"):
        key: Any = model._meta.get_field(name)
        yield key
        model = key.related_model


def owner_of(model: Model, lookup: str) -> Model:
    return [model, *(key.related_model for key in keys_along(model, lookup))][-1]


def owned(lookups: str, purpose: str, **details: Any) -> Personal:
    """Each of `lookups`, with spaces between, follows foreign keys to a Person, Enrolment or Participant."""
    return Personal(purpose, lookups.split(), **details)


def found(find: Callable[[Subject], Q], purpose: str, **details: Any) -> Personal:
    return Personal(purpose, find=find, **details)
