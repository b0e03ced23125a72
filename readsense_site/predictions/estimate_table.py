"""One application's estimates as rows, for its page, its CSV and the API."""

import functools
from collections.abc import Callable, Iterator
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


def estimates_of(application: Application) -> QuerySet[Estimate]:
    return showable().filter(application=application).order_by("pk")


def estimate_index(application: Application) -> list[IndexRow]:
    """All that is needed to search and sort the estimates, of which a course may have 100,000."""
    name = _namer(application)
    rows = estimates_of(application).values_list("pk", "trial", *PERSON_FIELDS)
    return [IndexRow(pk, name(*person), trial) for pk, trial, *person in rows]


def estimate_rows(
    application: Application, estimates: QuerySet[Estimate], with_neighbours: bool = True
) -> Iterator[EstimateRow]:
    name, home = _namer(application), Place.of(application.predictor)
    neighbours = Cast("neighbours", TextField()) if with_neighbours else Value("[]")
    texts = [Cast("value", TextField()), Cast("shares", TextField()), neighbours]
    rows = estimates.values_list("pk", "trial", "error", "is_held_out", *texts, *PERSON_FIELDS)
    neighbour_name = functools.cache(home.name)
    for pk, trial, error, is_held_out, *rest in rows:
        value, shares, nearest = STORED_PARTS.decode(f"[{rest[0]},{rest[1]},{rest[2]}]")
        named = [
            NeighbourRow(neighbour, near.trial, near.label, near.distance, near.index)
            for near in nearest
            if (neighbour := neighbour_name(near.person))
        ]
        yield EstimateRow(
            pk, name(*rest[3:]), trial, value, error, is_held_out, shares.get(value), shares, named
        )


def _namer(application: Application) -> Callable[[int | None, int | None, str], str]:
    """From an estimate's PERSON_FIELDS to a name."""
    place = Place.of(application)

    @functools.cache
    def name(participant_id: int | None, enrolment_id: int | None, code: str) -> str:
        return place.name(person_key(participant_id, enrolment_id, code)) or ""

    return name
