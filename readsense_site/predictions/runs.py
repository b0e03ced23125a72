"""An fNIRS model is trained by a run, whose many short steps can be cancelled and resumed."""

from typing import Any

from django.dispatch import receiver

from analytics.nirs.labels import LABELINGS
from readsense_site.jobs import outbox
from readsense_site.nirs import planning, runs
from readsense_site.nirs.models import NIRS, Run
from readsense_site.predictions import training
from readsense_site.predictions.models import Predictor, State
from readsense_site.predictions.places import Place

CANCELLED = "Cancelled. What was done is kept, so it can be resumed."


@receiver(runs.changed)
def follow(run: Run, **_: Any) -> None:
    """Gives a new run its model, and keeps that model's state the same as the run's."""
    model = Predictor.objects.filter(run=run).only("pk").first() or _create(run)
    progress, is_running = runs.progress_of(run), run.state == Run.State.RUNNING
    Predictor.objects.filter(pk=model.pk).update(
        state=State.WORKING if is_running else State.FAILED,
        progress=progress.share,
        message=progress.stage if is_running else run.message or CANCELLED,
    )
    if is_running and not run.steps.filter(is_done=False).exists():
        outbox.enqueue(training.TRAIN_JOB, [model.pk])


def _create(run: Run) -> Predictor:
    labeling = run.parameters["labeling"]
    settings = planning.model_settings(run)
    fields = {"label": labeling, "label_name": LABELINGS[labeling].name, "settings": settings.to_json()}
    return training.create(Place(run.study), "comprehension", NIRS, run=run, **fields)
