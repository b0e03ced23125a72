"""Asking for a model to be trained or applied. The work itself is in tasks.py."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings as site
from django.db import transaction
from django.db.models import F, QuerySet

from analytics.errors import InputError
from analytics.models.kinds import KINDS
from analytics.models.settings import Settings
from readsense_site.jobs import outbox
from readsense_site.predictions.labels import ANSWERS, label_choices
from readsense_site.predictions.models import Application, Estimate, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place
from readsense_site.predictions.sources import data_choices, kinds_in, sheet_key, sheet_of

TRAIN_JOB = "predictions.train"
APPLY_JOB = "predictions.apply"
MAX_MODELS = 100


def score_choices(place: Place) -> dict[str, str]:
    return {sheet_key(one): f"{', '.join(one.scores)}, from {one}" for one in place.sheets if one.scores}


def _check(what: str, key: str, choices: Mapping[str, object]) -> None:
    if key not in choices:
        advice = f"Choose from: {', '.join(choices)}." if choices else "Import a table first."
        raise InputError(f"There is no {what} “{key}” here. {advice}")


@transaction.atomic
def start_training(
    place: Place,
    kind: str,
    data: str,
    label: str,
    scores: str = "",
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    if place.is_off:
        raise InputError(INFERENCE_OFF)
    if place.predictors.count() >= MAX_MODELS:
        raise InputError(f"A {place.sort} keeps up to {MAX_MODELS} models. Delete one first.")
    _check("kind of model", kind, {one.name: one for one in kinds_in(place)})
    _check("data", data, data_choices(place, KINDS[kind]))
    _check("label", label, labels := label_choices(place, KINDS[kind]))
    if scores:
        _check("table of exam scores", scores, score_choices(place))
    chosen = dict(settings or {}) | ({"drop_gave_up": False} if label == ANSWERS else {})
    predictor = Predictor.objects.create(
        **place.fields,
        kind=kind,
        data=data,
        label=label,
        label_name=labels[label][0],
        scores=sheet_of(place, scores),
        settings=Settings.from_json(chosen).to_json(),
        is_simulated=place.is_simulated,
    )
    if site.INFERENCE_ALLOWED:
        predictor.applications.create(**place.fields, data=data)
    outbox.enqueue(TRAIN_JOB, [predictor.pk])
    return predictor


@transaction.atomic
def train_again(predictors: QuerySet[Predictor]) -> None:
    """All that they learnt goes at once, since it may hold someone who has withdrawn."""
    ids = list(predictors.values_list("pk", flat=True))
    blank = {"has_signal": None, "report": None, "saved": None, "progress": 0, "message": ""}
    Predictor.objects.filter(pk__in=ids).update(state=State.WORKING, revision=F("revision") + 1, **blank)
    Estimate.objects.filter(application__predictor__in=ids).delete()
    Application.objects.filter(predictor__in=ids).update(state=State.WORKING, message="", skipped={})
    outbox.enqueue(TRAIN_JOB, ids)


def apply_again(applications: QuerySet[Application]) -> None:
    ids = list(applications.values_list("pk", flat=True))
    Application.objects.filter(pk__in=ids).update(state=State.WORKING)
    outbox.enqueue(APPLY_JOB, ids)


@transaction.atomic
def start_applying(predictor: Predictor, place: Place, data: str) -> Application:
    """Replaces the model's earlier estimates for the same data."""
    if not site.INFERENCE_ALLOWED:
        raise InputError(INFERENCE_OFF)
    if predictor.state != State.READY:
        raise InputError("This model has not been trained.")
    if not predictor.has_signal:
        raise InputError("This model has no signal, so it gives no estimates.")
    _check("data", data, data_choices(place, KINDS[predictor.kind]))
    predictor.applications.filter(**place.fields, data=data).delete()
    application = predictor.applications.create(**place.fields, data=data)
    outbox.enqueue(APPLY_JOB, [application.pk])
    return application
