"""What the pages and the API say about models. People's keys become names here, or their rows go."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from analytics.models.kinds import KINDS
from readsense_site.predictions.estimates import showable
from readsense_site.predictions.labels import label_choices
from readsense_site.predictions.models import Application, Estimate, Predictor
from readsense_site.predictions.places import Place, key_of
from readsense_site.predictions.sources import data_choices, data_title, feature_choices, kinds_in
from readsense_site.predictions.training import score_choices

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


def estimate_rows(application: Application, estimates: QuerySet[Estimate]) -> list[EstimateRow]:
    place, home = Place.of(application), Place.of(application.predictor)
    return [
        EstimateRow(
            one.pk,
            place.name(key_of(one)) or "",
            one.trial,
            one.value,
            one.error,
            one.is_held_out,
            one.shares.get(one.value),
            one.shares,
            [
                NeighbourRow(name, near["trial"], near["label"], near["distance"], near["index"])
                for near in one.neighbours
                if (name := home.name(near["person"]))
            ],
        )
        for one in estimates.defer("path")
    ]
