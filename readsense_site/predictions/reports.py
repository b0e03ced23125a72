"""What the pages and the API say about models. People's keys become names here, or their rows go."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast

from analytics.models.estimates import Neighbour
from analytics.models.kinds import KINDS
from readsense_site.predictions.estimates import showable
from readsense_site.predictions.labels import label_choices
from readsense_site.predictions.models import Application, Estimate, Predictor
from readsense_site.predictions.places import Place, person_key
from readsense_site.predictions.sources import data_choices, data_title, feature_choices, kinds_in
from readsense_site.predictions.training import score_choices

PERSON_FIELDS = ("participant", "enrolment", "code")
KEY_STARTS = ("participant:", "enrolment:", "code:")


@dataclass
class Offer:
    """A kind of model, with the keys of what it can be trained on."""

    kind: str
    title: str
    summary: str
    min_people: int
    data: dict[str, str]
    labels: dict[str, str]
    scores: dict[str, str]
    settings: list[str]
    features: dict[str, dict[str, str]]  # for each of `data`


@dataclass
class ModelRow:
    """`state` is working, ready or failed. `message` is the step under way, or why training failed."""

    id: int
    kind: str
    title: str
    data: str
    label: str
    state: str
    progress: float
    message: str
    has_signal: bool | None
    summary: str
    is_simulated: bool
    file_name: str  # if it was uploaded


@dataclass
class ApplicationRow:
    id: int
    place: str
    data: str
    state: str
    message: str
    skipped: dict[str, int]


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


def offers(place: Place) -> list[Offer]:
    return [
        Offer(
            kind.name,
            kind.title,
            kind.summary,
            kind.min_people,
            data := data_choices(place, kind),
            {key: f"{name}: {origin}" for key, (name, origin) in label_choices(place, kind).items()},
            {} if kind.classifies else score_choices(place),
            list(kind.settings),
            {key: feature_choices(place, key) for key in data},
        )
        for kind in kinds_in(place)
    ]


def model_row(place: Place, model: Predictor) -> ModelRow:
    return ModelRow(
        model.pk,
        model.kind,
        KINDS[model.kind].title,
        "" if model.file_name else data_title(place, model.data),
        model.label_name,
        model.state,
        model.progress,
        model.message,
        model.has_signal,
        model.report["summary"] if model.report else "",
        model.is_simulated,
        model.file_name,
    )


def named_report(place: Place, model: Predictor) -> dict[str, Any] | None:
    if model.report is None:
        return None

    def name(cell: Any) -> Any:
        return (place.name(cell) or "–") if _is_key(cell) else cell

    tables, charts = [], []
    for table in model.report["tables"]:
        if not table["personal"]:
            tables.append(table)
        elif settings.INFERENCE_ALLOWED:
            rows = [[place.name(key), *rest] for key, *rest in table["rows"] if place.name(key)]
            tables.append(table | {"rows": sorted(rows, key=lambda row: str(row[0]))})
    for chart in model.report["charts"]:
        if settings.INFERENCE_ALLOWED or not any(_is_key(x) for one in chart["series"] for x in one["x"]):
            series = [one | {"x": list(map(name, one["x"]))} for one in chart["series"]]
            charts.append(chart | {"series": series})
    return {**model.report, "tables": tables, "charts": charts}


def _is_key(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(KEY_STARTS)


def application_row(application: Application) -> ApplicationRow:
    place = Place.of(application)
    return ApplicationRow(
        application.pk,
        str(place),
        data_title(place, application.data),
        application.state,
        application.message,
        application.skipped,
    )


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
