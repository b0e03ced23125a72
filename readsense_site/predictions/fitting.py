"""The job that trains a model. It stores it only if nobody withdrew or was erased meanwhile."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet

from analytics import models as science
from analytics.errors import InputError
from readsense_site.jobs import outbox
from readsense_site.lab.progress import progress
from readsense_site.lab.studies import touch
from readsense_site.nirs import planning, runs, steps
from readsense_site.nirs.models import NIRS, Run
from readsense_site.predictions import labels, sources, training
from readsense_site.predictions.models import Estimate, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, participant_key, person_fields

if TYPE_CHECKING:
    from analytics.models import Trained

PROGRESS_EVERY_S = 0.7
WAIT_S = 2
EMPTIED = "Someone whom this uploaded model learnt from was erased, so it was emptied. Upload it anew."


class SupersededError(Exception):
    """The model was deleted, or its training was asked for again."""


def give_up(predictor_id: int) -> None:
    _fail(Predictor.objects.filter(pk=predictor_id), training.CRASHED)


def _fail(current: QuerySet[Predictor], message: str) -> None:
    for run in Run.objects.filter(predictor__in=current):
        runs.stop(run, Run.State.FAILED, message)
    current.update(state=State.FAILED, message=message)


def train(predictor_id: int) -> None:
    for predictor in Predictor.objects.filter(pk=predictor_id, has_signal=None):
        Estimate.objects.filter(application__predictor=predictor).delete()  # Hidden by `train_again`
        if predictor.state != State.WORKING:
            return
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
    refusals = place.refusals()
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
        if place.has_lost_someone(refusals, trained.model.card.people):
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
