"""Training and applying. A job stores its result only if nobody withdrew or was erased meanwhile."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from analytics import models as science
from analytics.errors import InputError
from analytics.pointer.trajectories import mirrored
from readsense_site.courses.models import Consent
from readsense_site.jobs import outbox
from readsense_site.jobs.registry import Queue, job
from readsense_site.predictions import labels, sources, training
from readsense_site.predictions.models import Application, Estimate, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, person_fields

if TYPE_CHECKING:
    from analytics.models import Dataset, Model

PROGRESS_EVERY_S = 0.7
CRASHED = "Something went wrong on the server. Its log has the details."


class SupersededError(Exception):
    """The model was deleted, or its training was asked for again."""


def _training_crashed(predictor_id: int) -> None:
    Predictor.objects.filter(pk=predictor_id).update(state=State.FAILED, message=CRASHED)


def _applying_crashed(application_id: int) -> None:
    Application.objects.filter(pk=application_id).update(state=State.FAILED, message=CRASHED)


@job(training.TRAIN_JOB, Queue.LONG, _training_crashed)
def train(predictor_id: int) -> None:
    for predictor in Predictor.objects.filter(pk=predictor_id, state=State.WORKING):
        current = Predictor.objects.filter(pk=predictor.pk, revision=predictor.revision)
        try:
            _train(predictor, current)
        except InputError as error:
            current.update(state=State.FAILED, message=str(error))
        except SupersededError:
            return


def _train(predictor: Predictor, current: QuerySet[Predictor]) -> None:
    place, tell = Place.of(predictor), _progress(current)
    if place.is_off:
        raise InputError(INFERENCE_OFF)
    refusals = _refusals(place)
    tell(0, "Gathering the data")
    source = sources.load(place, predictor.data, with_gaze=predictor.label in labels.WITH_WEBCAM)
    kind = science.KINDS[predictor.kind]
    dataset = labels.labelled(place, source, predictor.label, predictor.label_name, kind)
    dataset = labels.with_scores(place, dataset, predictor.scores, filter(None, [predictor.scores]))
    report, model = science.train(kind.name, dataset, science.Settings.from_json(predictor.settings), tell)
    report["notes"] += source.notes
    people = [person_fields(key) for key in model.card.people]
    with transaction.atomic():
        if _has_lost_someone(place, refusals, model.card.people):
            outbox.enqueue(training.TRAIN_JOB, [predictor.pk])
        elif current.update(
            state=State.READY,
            progress=1,
            message="",
            has_signal=model.card.has_signal,
            uses_gaze=predictor.data == sources.BEHAVIOUR
            and any(name.startswith("gaze_") for name in model.card.features),
            report=report,
            saved=model.to_bytes(),
        ):
            predictor.participants.set(one["participant_id"] for one in people if "participant_id" in one)
            predictor.enrolments.set(one["enrolment_id"] for one in people if "enrolment_id" in one)
            training.apply_again(predictor.applications.all())


def _progress(current: QuerySet[Predictor]) -> Callable[[float, str], None]:
    next_s = 0.0

    def tell(share: float, step: str) -> None:
        nonlocal next_s
        if time.monotonic() >= next_s:
            if not current.update(progress=share, message=step):
                raise SupersededError
            next_s = time.monotonic() + PROGRESS_EVERY_S

    return tell


def _refusals(place: Place) -> int:
    if place.sort == "study":
        return 0
    return Consent.objects.filter(enrolment__course=place.owner.pk, granted=False).count()


def _has_lost_someone(place: Place, refusals_before: int, people: Iterable[str]) -> bool:
    now = Place(place.owner)
    return _refusals(now) != refusals_before or not all(map(now.name, people))


@job(training.APPLY_JOB, Queue.LONG, _applying_crashed)
def apply(application_id: int) -> None:
    due = Application.objects.filter(pk=application_id, state=State.WORKING, predictor__state=State.READY)
    for application in due.select_related("predictor"):
        current = Application.objects.filter(
            pk=application.pk, predictor__revision=application.predictor.revision
        )
        try:
            _apply(application, current)
        except InputError as error:
            current.update(state=State.FAILED, message=str(error))


def _apply(application: Application, current: QuerySet[Application]) -> None:
    if not settings.INFERENCE_ALLOWED:
        raise InputError(INFERENCE_OFF)
    place, predictor = Place.of(application), application.predictor
    refusals = _refusals(place)
    model = science.Model.from_bytes(bytes(predictor.saved or b""))
    dataset = sources.load(place, application.data, predictor.uses_gaze, model.card.device).dataset
    # New people's exam scores may have come in later tables.
    dataset = labels.with_scores(place, dataset, predictor.scores, place.sheets)
    estimates, skipped = science.apply(model, dataset)
    paths = _paths(model, dataset)
    rows = [
        Estimate(
            application=application,
            **person_fields(one.person),
            trial=one.trial or "",
            value=one.value,
            error=one.error,
            is_held_out=one.held_out,
            shares=one.shares,
            neighbours=msgspec.to_builtins(one.neighbours),
            path=paths.get((one.person, one.trial)),
        )
        for one in estimates
    ]
    with transaction.atomic():
        if _has_lost_someone(place, refusals, dataset.people):
            outbox.enqueue(training.APPLY_JOB, [application.pk])
        elif current.update(state=State.READY, message="", skipped=Counter(skipped.values())):
            application.estimates.all().delete()
            Estimate.objects.bulk_create(rows, batch_size=500)


def _paths(model: "Model", dataset: "Dataset") -> dict[tuple[str, str | None], list[list[float]]]:
    """As the model compares them, to be drawn beside their neighbours."""
    if dataset.trajectories is None:
        return {}
    paths = mirrored(dataset.trajectories) if model.card.settings.mirror else dataset.trajectories
    keys = zip(dataset.people, dataset.trials, strict=True)
    return dict(zip(keys, paths[:, :, 1:].round(3).tolist(), strict=True))
