"""Training and applying. A job stores its result only if nobody withdrew or was erased meanwhile."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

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
from readsense_site.lab.models import Study
from readsense_site.lab.progress import progress
from readsense_site.lab.studies import touch
from readsense_site.nirs import datasets, planning, runs, steps
from readsense_site.nirs.models import NIRS, Run
from readsense_site.predictions import labels, sources, training
from readsense_site.predictions.models import Application, Estimate, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, participant_key, person_fields

if TYPE_CHECKING:
    from analytics.models import Dataset, Model, Trained

PROGRESS_EVERY_S = 0.7
WAIT_S = 2
CRASHED = "Something went wrong on the server. Its log has the details."
EMPTIED = "Someone whom this uploaded model learnt from was erased, so it was emptied. Upload it anew."


class SupersededError(Exception):
    """The model was deleted, or its training was asked for again."""


def _training_crashed(predictor_id: int) -> None:
    _fail(Predictor.objects.filter(pk=predictor_id), CRASHED)


def _fail(current: QuerySet[Predictor], message: str) -> None:
    for run in Run.objects.filter(predictor__in=current):
        runs.stop(run, Run.State.FAILED, message)
    current.update(state=State.FAILED, message=message)


def _applying_crashed(application_id: int) -> None:
    Application.objects.filter(pk=application_id).update(state=State.FAILED, message=CRASHED)


@job(training.TRAIN_JOB, Queue.LONG, _training_crashed)
def train(predictor_id: int) -> None:
    for predictor in Predictor.objects.filter(pk=predictor_id, state=State.WORKING):
        current = Predictor.objects.filter(pk=predictor.pk, revision=predictor.revision)
        try:
            if _awaits_recordings(predictor):
                current.update(message="Waiting for the study's recordings")
                outbox.enqueue(training.TRAIN_JOB, [predictor.pk], WAIT_S)
            elif predictor.run:
                _train_by_run(predictor, predictor.run, current)
            else:
                _train(predictor, current)
        except InputError as error:
            _fail(current, str(error))
        except SupersededError:
            return


def _awaits_recordings(predictor: Predictor) -> bool:
    """Or the model would learn from some of them, or from a mix of old and new parameters."""
    is_planned = predictor.run is not None and predictor.run.trial_count > 0
    if predictor.study is None or predictor.data not in (sources.GAZE, NIRS) or is_planned:
        return False
    return progress(predictor.study).is_busy


def _train(predictor: Predictor, current: QuerySet[Predictor]) -> None:
    place, tell = Place.of(predictor), _progress(current)
    if place.is_off:
        raise InputError(INFERENCE_OFF)
    if predictor.file_name:
        raise InputError(EMPTIED)
    refusals = _refusals(place)
    tell(0, "Gathering the data")
    source = sources.load(place, predictor.data, with_gaze=predictor.label in labels.WITH_WEBCAM)
    kind = science.KINDS[predictor.kind]
    dataset = labels.labelled(place, source, predictor.label, predictor.label_name, kind)
    if predictor.scores:
        dataset = labels.with_scores(place, dataset, predictor.scores.scores, [predictor.scores], [])
    if item := predictor.score_item:
        dataset = labels.with_scores(place, dataset, [str(item)], [], [item])
    trained = science.train(kind.name, dataset, science.Settings.from_json(predictor.settings), tell)
    trained.report["notes"] += source.notes
    with transaction.atomic():
        if _has_lost_someone(place, refusals, trained.model.card.people):
            outbox.enqueue(training.TRAIN_JOB, [predictor.pk])
        else:
            _store(predictor, current, trained)


def _train_by_run(predictor: Predictor, run: Run, current: QuerySet[Predictor]) -> None:
    """Before the run's steps, if it was emptied, and after them."""
    from analytics.models.training import train_by

    if not run.trial_count:
        planning.plan_again(run)
    elif not run.steps.filter(is_done=False).exists():
        method = steps.searched(run, participant_key)
        sources.mark(Place(run.study), method.dataset)
        trained = train_by(method)
        trained.report["notes"] += run.notes
        with transaction.atomic():
            touch(run.study_id)
            if current.exists():
                steps.finish(run, method)
                _store(predictor, current, trained)


def _store(predictor: Predictor, current: QuerySet[Predictor], trained: "Trained") -> None:
    card = trained.model.card
    if current.update(
        state=State.READY,
        progress=1,
        message="",
        has_signal=card.has_signal,
        uses_gaze=predictor.data == sources.BEHAVIOUR
        and any(name.startswith("gaze_") for name in card.features),
        report=trained.report,
        saved=trained.model.to_bytes(),
    ):
        people = [person_fields(key) for key in card.people]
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
    due = Application.objects.filter(pk=application_id, predictor__state=State.READY)
    for application in due.select_related("predictor"):
        current = Application.objects.filter(
            pk=application.pk, predictor__revision=application.predictor.revision
        )
        try:
            _apply(application, current)
        except datasets.UnfinishedError:
            outbox.enqueue(training.APPLY_JOB, [application.pk])
        except InputError as error:
            with transaction.atomic():
                if current.update(state=State.FAILED, message=str(error)):
                    application.estimates.all().delete()


def _apply(application: Application, current: QuerySet[Application]) -> None:
    if not settings.INFERENCE_ALLOWED:
        raise InputError(INFERENCE_OFF)
    place, predictor = Place.of(application), application.predictor
    refusals = _refusals(place)
    model = science.Model.from_bytes(bytes(predictor.saved or b""))
    dataset, unfit = _data(place, application, model)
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
        elif current.update(state=State.READY, message="", skipped=Counter((skipped | unfit).values())):
            application.estimates.all().delete()
            Estimate.objects.bulk_create(rows, batch_size=500)


def _data(place: Place, application: Application, model: "Model") -> tuple["Dataset", dict[str, str]]:
    """With the reason for each person whose recordings do not fit the model."""
    card = model.card
    if not card.has_signal:
        raise InputError(training.NO_SIGNAL)
    if application.data == NIRS:
        dataset, unfit = datasets.study_dataset(cast(Study, place.owner), card, participant_key)
        return sources.mark(place, dataset), unfit
    dataset = sources.load(place, application.data, application.predictor.uses_gaze, card.device).dataset
    # New people's exam scores may have come in later tables.
    return labels.with_scores(place, dataset, card.covariates, place.sheets, place.gradebook.values()), {}


def _paths(model: "Model", dataset: "Dataset") -> dict[tuple[str, str | None], list[list[float]]]:
    """As the model compares them, to be drawn beside their neighbours."""
    if dataset.trajectories is None:
        return {}
    paths = mirrored(dataset.trajectories) if model.card.settings.mirror else dataset.trajectories
    keys = zip(dataset.people, dataset.trials, strict=True)
    return dict(zip(keys, paths[:, :, 1:].round(3).tolist(), strict=True))
