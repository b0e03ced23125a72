"""The job that applies a model. It stores estimates only if nobody withdrew or was erased meanwhile."""

from collections import Counter
from typing import TYPE_CHECKING, cast

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from analytics import models as science
from analytics.errors import InputError
from analytics.pointer.trajectories import mirrored
from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.nirs import datasets, planning
from readsense_site.nirs.models import NIRS
from readsense_site.predictions import labels, sources, training
from readsense_site.predictions.models import Application, Estimate, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, participant_key, person_fields

if TYPE_CHECKING:
    from analytics.models import Dataset, Model

OVERTAKEN = "Trials, answers or preprocessing that the model learnt from have changed. Train it again."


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
    refusals = place.refusals()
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
        if place.has_lost_someone(refusals, dataset.people):
            outbox.enqueue(training.APPLY_JOB, [application.pk])
        elif current.update(state=State.READY, message="", skipped=Counter((skipped | unfit).values())):
            application.estimates.all().delete()
            Estimate.objects.bulk_create(rows, batch_size=500)


def _data(place: Place, application: Application, model: "Model") -> tuple["Dataset", dict[str, str]]:
    """With the reason for each person whose recordings do not fit the model."""
    card = model.card
    if not card.has_signal:
        raise InputError(training.NO_SIGNAL)
    if (run := application.predictor.run) and planning.is_overtaken(run):
        raise InputError(OVERTAKEN)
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


def give_up(application_id: int) -> None:
    Application.objects.filter(pk=application_id).update(state=State.FAILED, message=training.CRASHED)
