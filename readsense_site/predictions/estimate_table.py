"""One application's estimates as rows, for its page, its CSV and the API."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast

from analytics.models.estimates import Neighbour
from readsense_site.predictions.estimates import showable
from readsense_site.predictions.models import Application, Estimate
from readsense_site.predictions.places import Place, person_key

PERSON_FIELDS = ("participant", "enrolment", "code")


@dataclass
class NeighbourRow:
    name: str
    trial: str
    label: str
    distance: float
    index: int


@dataclass
class IndexRow:
    id: int
    name: str
    trial: str


@dataclass
class EstimateRow:
    """`trial` is empty for the person as a whole. For a class, `error` is the share that was wrong."""

    id: int
    name: str
    trial: str
    value: float | str
    error: float | None
    is_held_out: bool
    probability: float | None
    shares: dict[str, float]
    neighbours: list[NeighbourRow]


# An estimate's three JSON fields in one go, several times as fast as Django reads them.
STORED_PARTS = msgspec.json.Decoder(tuple[Any, dict[str, float], list[Neighbour]])


class EstimateTable:
    """Looks up each name once, however many parts are read."""

    def __init__(self, application: Application) -> None:
        self.estimates = showable().filter(application=application).order_by("pk")
        place = Place.of(application)
        self._name = functools.cache(lambda *person: place.name(person_key(*person)) or "")
        self._neighbour_name = functools.cache(Place.of(application.predictor).name)

    def index(self) -> list[IndexRow]:
        """All that is needed to search and sort the estimates, of which a course may have 100,000."""
        rows = self.estimates.values_list("pk", "trial", *PERSON_FIELDS)
        return [IndexRow(pk, self._name(*person), trial) for pk, trial, *person in rows]

    def rows(self, some: QuerySet[Estimate], with_neighbours: bool = True) -> Iterator[EstimateRow]:
        neighbours = Cast("neighbours", TextField()) if with_neighbours else Value("[]")
        texts = [Cast("value", TextField()), Cast("shares", TextField()), neighbours]
        rows = some.values_list("pk", "trial", "error", "is_held_out", *texts, *PERSON_FIELDS)
        for pk, trial, error, is_held_out, *rest in rows:
            value, shares, nearest = STORED_PARTS.decode(f"[{rest[0]},{rest[1]},{rest[2]}]")
            named = [
                NeighbourRow(neighbour, near.trial, near.label, near.distance, near.index)
                for near in nearest
                if (neighbour := self._neighbour_name(near.person))
            ]
            yield EstimateRow(
                pk, self._name(*rest[3:]), trial, value, error, is_held_out, shares.get(value), shares, named
            )
