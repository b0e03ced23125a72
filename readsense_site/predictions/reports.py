"""A model, its report and its applications. People's keys become names here, or their rows go."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from analytics.models.kinds import KINDS
from readsense_site.predictions.models import Application, Predictor
from readsense_site.predictions.places import Place
from readsense_site.predictions.sources import data_title

KEY_STARTS = ("participant:", "enrolment:", "code:")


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
