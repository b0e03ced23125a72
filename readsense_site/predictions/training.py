"""Asking for a model to be trained or applied. The work itself is in fitting.py and applying.py."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, cast

from django.conf import settings as site
from django.db import transaction
from django.db.models import F, QuerySet

from analytics.errors import InputError
from analytics.models.kinds import KINDS
from analytics.models.settings import Settings
from analytics.nirs.decomposition import METHODS
from readsense_site.courses.deleting import new_remains
from readsense_site.courses.models import Course
from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.nirs import planning, runs
from readsense_site.nirs.models import NIRS, Run
from readsense_site.predictions.labels import ANSWERS, label_choices
from readsense_site.predictions.models import Application, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place
from readsense_site.predictions.sources import data_choices, feature_choices, kinds_in, sheet_key, sheet_of

TRAIN_JOB = "predictions.train"
APPLY_JOB = "predictions.apply"
MAX_MODELS = 100
CRASHED = "It stopped unexpectedly, perhaps for lack of memory. The server's log has more."
NO_SIGNAL = "This model has no signal, so it gives no estimates."


def score_choices(place: Place) -> dict[str, str]:
    sheets = {sheet_key(one): f"{', '.join(one.scores)}, from {one}" for one in place.sheets if one.scores}
    return sheets | {key: f"{item}, from the gradebook" for key, item in place.gradebook.items()}


def _check(what: str, key: str, choices: Mapping[str, object]) -> None:
    if key not in choices:
        advice = (
            f"Choose from: {', '.join(choices)}." if choices else "Add recordings or import a table first."
        )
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
    _check("kind of model", kind, {one.name: one for one in kinds_in(place)})
    _check("data", data, data_choices(place, KINDS[kind]))
    _check("label", label, labels := label_choices(place, KINDS[kind]))
    if scores:
        _check("table of exam scores", scores, score_choices(place))
    if scores == label and label in place.gradebook:
        raise InputError(f"“{labels[label][0]}” cannot be both the label and an exam score that predicts it.")
    given = dict(settings or {}) | ({"drop_gave_up": False} if label == ANSWERS else {})
    if data == NIRS:
        _check("decomposition", method := str(given.pop("method", "iceemdan")), METHODS)
        search = asdict(Settings.from_json(given).search)
        return planning.start_run(cast(Study, place.owner), label, method, **search).predictor
    chosen, features = Settings.from_json(given), feature_choices(place, data)
    for feature in chosen.features:
        _check("feature", feature, features)
    predictor = create(
        place,
        kind,
        data,
        label=label,
        label_name=labels[label][0],
        scores=sheet_of(place, scores),
        score_item=place.gradebook.get(scores),
        settings=chosen.to_json(),
    )
    outbox.enqueue(TRAIN_JOB, [predictor.pk])
    return predictor


def create(place: Place, kind: str, data: str = "", **fields: Any) -> Predictor:
    """Once trained, it is applied to its own data."""
    if place.predictors.count() >= MAX_MODELS:
        raise InputError(f"A {place.sort} keeps up to {MAX_MODELS} models. Delete one first.")
    fields = {"is_simulated": place.is_simulated} | fields
    predictor = Predictor.objects.create(**place.fields, kind=kind, data=data, **fields)
    if data and site.INFERENCE_ALLOWED:
        predictor.applications.create(**place.fields, data=data)
    return predictor


def discard(applications: QuerySet[Application], remains: Course) -> None:
    """Leaves their many estimates to a job. Under an empty model they are hidden, and none is added."""
    empty = Predictor.objects.create(course=remains, state=State.FAILED, revision=0)
    applications.update(course=remains, study=None, predictor=empty)


@transaction.atomic
def delete(predictor: Predictor) -> None:
    if (in_courses := predictor.applications.exclude(course=None)).exists():
        discard(in_courses, new_remains())
    if predictor.run:
        runs.delete(predictor.run)
    else:
        predictor.delete()


def ask_to_train_again(predictor: Predictor) -> None:
    if predictor.file_name:
        raise InputError("An uploaded model can be trained again only where its data is.")
    train_again(Predictor.objects.filter(pk=predictor.pk))


@transaction.atomic
def train_again(predictors: QuerySet[Predictor]) -> None:
    """All that they learnt goes at once, since it may hold someone who has withdrawn.

    Without a signal their estimates are hidden. There is one for each text read, so the job deletes them.
    """
    if not (ids := list(predictors.values_list("pk", flat=True))):
        return
    runs.empty(Run.objects.filter(predictor__in=ids).order_by("study"))
    blank = {"has_signal": None, "report": None, "saved": None, "progress": 0, "message": ""}
    Predictor.objects.filter(pk__in=ids).update(state=State.WORKING, revision=F("revision") + 1, **blank)
    Application.objects.filter(predictor__in=ids).update(state=State.WORKING, message="", skipped={})
    outbox.enqueue(TRAIN_JOB, ids)


def apply_again(applications: QuerySet[Application]) -> None:
    ids = list(applications.values_list("pk", flat=True))
    Application.objects.filter(pk__in=ids).update(state=State.WORKING)
    outbox.enqueue(APPLY_JOB, ids)


def follow_data(applications: QuerySet[Application], delay_s: float) -> None:
    """Their data has changed. The estimates so far stay until there are new ones."""
    outbox.enqueue(
        APPLY_JOB, applications.filter(predictor__has_signal=True).values_list("pk", flat=True), delay_s
    )


@transaction.atomic
def start_applying(predictor: Predictor, place: Place, data: str) -> Application:
    """Replaces the model's earlier estimates for the same data."""
    if not site.INFERENCE_ALLOWED:
        raise InputError(INFERENCE_OFF)
    if predictor.state != State.READY:
        raise InputError("This model has not been trained.")
    if not predictor.has_signal:
        raise InputError(NO_SIGNAL)
    _check("data", data, data_choices(place, KINDS[predictor.kind]))
    predictor.applications.filter(**place.fields, data=data).delete()
    application = predictor.applications.create(**place.fields, data=data)
    outbox.enqueue(APPLY_JOB, [application.pk])
    return application
