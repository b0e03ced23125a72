"""A run's life after it starts: feeding its steps to the workers, progress, cancelling and resuming."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from analytics.errors import InputError
from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.lab.studies import touch
from readsense_site.nirs.models import ChannelFeatures, Run, RunTrial, Step

STEP_JOB = "nirs.run_step"
# Only these few wait in the queue at a time, so that other people's uploads and runs get their turn.
QUEUED_STEPS = 8
MAX_RUNNING = 3  # in one study
MIN_WORK_TO_ESTIMATE = 3.0

changed = Signal()  # With `run`, whenever it starts, advances or stops
inputs_changed = Signal()  # With `study`, when its answers or preparation change


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float
    seconds_left: float | None


def of_study(study: Study) -> QuerySet[Run]:
    return study.nirs_runs.select_related("predictor").defer("predictor__saved")


def progress_of(run: Run) -> Progress:
    if not run.trial_count:
        return Progress("Gathering the trials", 0, None)
    step = run.steps.filter(is_done=False).only("stage", "run").order_by("stage").first()
    recent_work = run.work_done - run.work_done_before
    seconds_left = None
    if run.state == Run.State.RUNNING and recent_work >= MIN_WORK_TO_ESTIMATE:
        elapsed_s = (timezone.now() - run.started_at).total_seconds()
        seconds_left = elapsed_s * max(run.work_total - run.work_done, 0) / recent_work
    last = "" if run.state == Run.State.DONE else "Writing the report"
    share = run.work_done / run.work_total if step else 1.0
    return Progress(step.get_stage_display() if step else last, share, seconds_left)


def check_room_to_run(study: Study) -> None:
    if study.nirs_runs.filter(state=Run.State.RUNNING).count() >= MAX_RUNNING:
        raise InputError(f"A study can have {MAX_RUNNING} runs going at once. Wait for one, or cancel it.")


def queue_next_steps(run: Run) -> None:
    """Needs a transaction that has touched the study."""
    upcoming = list(run.steps.filter(is_done=False).defer("pairs").order_by("stage", "pk")[:QUEUED_STEPS])
    keys = [step.pk for step in upcoming if step.stage == upcoming[0].stage and not step.is_queued]
    Step.objects.filter(pk__in=keys).update(is_queued=True)
    outbox.enqueue(STEP_JOB, keys)
    changed.send(Run, run=Run.objects.get(pk=run.pk))


@transaction.atomic
def stop(run: Run, state: Run.State = Run.State.CANCELLED, message: str = "") -> None:
    """Finished steps are kept, for resuming."""
    touch(run.study_id)
    if Run.objects.filter(pk=run.pk, state=Run.State.RUNNING).update(state=state, message=message):
        changed.send(Run, run=Run.objects.get(pk=run.pk))


def empty(some: Iterable[Run]) -> None:
    """Forgets their results, so that they can be planned anew. Needs a transaction."""
    for run in some:
        touch(run.study_id)
        run.steps.all().delete()
        run.trials.update(fold=None, vote_shares=None)
        blank = {"trial_count": 0, "message": "", "finished_at": None}
        Run.objects.filter(pk=run.pk).update(state=Run.State.RUNNING, **blank)


@transaction.atomic
def resume(run: Run) -> None:
    touch(run.study_id)
    stopped = Run.objects.filter(pk=run.pk, state__in=[Run.State.CANCELLED, Run.State.FAILED]).first()
    if stopped:
        check_room_to_run(run.study)
        stopped.state, stopped.message = Run.State.RUNNING, ""
        stopped.started_at, stopped.work_done_before = timezone.now(), stopped.work_done
        stopped.save()
        stopped.steps.filter(is_done=False, is_queued=True).update(is_queued=False)
        queue_next_steps(stopped)


@transaction.atomic
def delete(run: Run) -> None:
    """With the decompositions that no other run shares."""
    touch(run.study_id)
    run.delete()
    in_use = RunTrial.objects.filter(run__study=run.study_id).values("recipe")
    ChannelFeatures.objects.filter(recording__participant__study=run.study_id).exclude(
        recipe__in=in_use
    ).delete()
