"""Trying failed jobs again. Where giving up marked a job's row as failed, the row is reopened too."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from readsense_site.jobs import outbox
from readsense_site.jobs.models import Job
from readsense_site.lab import models as lab
from readsense_site.lab import recordings
from readsense_site.lab import uploads as lab_uploads
from readsense_site.lab.gaze.analysis import ANALYSIS_JOB
from readsense_site.nirs import runs
from readsense_site.nirs.models import Run
from readsense_site.nirs.signals import CONVERT_JOB
from readsense_site.predictions import training
from readsense_site.predictions.models import Application, Predictor, State
from readsense_site.readings import models as readings
from readsense_site.readings.uploads import CONVERT


def _reading(key: int) -> None:
    readings.Upload.objects.filter(pk=key).update(error="")


def _upload(key: int) -> None:
    for upload in lab.Upload.objects.filter(pk=key):
        lab_uploads.retry(upload)


def _recording(key: int) -> None:
    for study in lab.Study.objects.filter(participants__recordings=key):
        recordings.reanalyse(study, lab.Recording.objects.filter(pk=key))


def _step(key: int) -> None:
    for run in Run.objects.filter(steps=key, state=Run.State.FAILED):
        runs.resume(run)


def _predictor(key: int) -> None:
    training.train_again(Predictor.objects.filter(pk=key, state=State.FAILED))


def _application(key: int) -> None:
    training.apply_again(Application.objects.filter(pk=key, state=State.FAILED))


REOPEN: dict[str, Callable[[int], None]] = {
    CONVERT: _reading,
    lab_uploads.IMPORT_JOB: _upload,
    ANALYSIS_JOB: _recording,
    CONVERT_JOB: _recording,
    runs.STEP_JOB: _step,
    training.TRAIN_JOB: _predictor,
    training.APPLY_JOB: _application,
}


def retry(jobs: QuerySet[Job]) -> int:
    failed = list(jobs.values_list("kind", "key"))
    for kind, key in failed:
        with transaction.atomic():
            if kind in REOPEN:
                REOPEN[kind](key)
            outbox.enqueue(kind, [key])
    return len(failed)
