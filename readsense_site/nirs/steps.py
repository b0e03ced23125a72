"""Doing one step of a run. Each works outside any transaction, and then stores its outcome in a short one."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from analytics.errors import InputError
from analytics.models.kinds import KINDS
from analytics.nirs.labels import LABELINGS
from analytics.nirs.trials import Trial
from readsense_site.lab.studies import touch
from readsense_site.nirs import runs
from readsense_site.nirs.datasets import Naming, run_dataset
from readsense_site.nirs.decompositions import INPUTS_GONE, decompose, missing_pairs, stored_features
from readsense_site.nirs.models import ChannelFeatures, Run, RunTrial, Step
from readsense_site.nirs.planning import analysis_of, model_settings

if TYPE_CHECKING:
    from analytics.models.methods.comprehension import Comprehension

Store = Callable[[], object]


def run_step(step_id: int) -> None:
    wanted = Step.objects.filter(pk=step_id, is_done=False, run__state=Run.State.RUNNING)
    if (step := wanted.select_related("run").first()) is None:
        return
    run = step.run
    try:
        store = _decompose(step) if step.stage == Step.Stage.DECOMPOSE else _analyse(step)
        with transaction.atomic():
            touch(run.study_id)
            if not wanted.update(is_done=True):
                return
            # Under the study's lock, so that nothing comes back for someone who was erased meanwhile.
            if run.trials.count() != run.trial_count:
                raise InputError(INPUTS_GONE)
            store()
            Run.objects.filter(pk=run.pk).update(work_done=F("work_done") + step.work)
            runs.queue_next_steps(run)
    except InputError as error:
        if wanted.exists():  # Or else the run has been planned anew
            runs.stop(run, Run.State.FAILED, str(error))


def give_up(step_id: int) -> None:
    if step := Step.objects.filter(pk=step_id).first():
        message = "A step stopped unexpectedly, perhaps for lack of memory. The server's log has more."
        runs.stop(step.run, Run.State.FAILED, message)


def searched(run: Run, name: Naming) -> "Comprehension":
    """The method, ready for `train_by`, of a run whose steps are all done."""
    from analytics.models.methods.comprehension import Comprehension

    method = Comprehension(KINDS["comprehension"], run_dataset(run, *_inputs(run), name), model_settings(run))
    method.best = method.analysis.merge(_results(run, Step.Stage.SEARCH))
    method.tests = list(_results(run, Step.Stage.TEST))
    return method


def finish(run: Run, method: "Comprehension") -> None:
    """In the transaction that stores its model, which has touched the study."""
    trials, classes = list(run.trials.all()), LABELINGS[run.parameters["labeling"]].classes
    if len(trials) != run.trial_count:
        raise InputError(INPUTS_GONE)
    if settings.INFERENCE_ALLOWED:
        for trial, fold, shares in zip(
            trials, method.folds.argmax(axis=0), method.shares.tolist(), strict=True
        ):
            by_class = dict(zip(method.classes, shares, strict=True))
            trial.fold, trial.vote_shares = int(fold), [by_class.get(name, 0) for name in classes]
        RunTrial.objects.bulk_update(trials, ["fold", "vote_shares"])
    Run.objects.filter(pk=run.pk).update(state=Run.State.DONE, message="", finished_at=timezone.now())
    run.steps.all().delete()


def _inputs(run: Run) -> tuple[Sequence[RunTrial], np.ndarray]:
    trials = list(run.trials.select_related("recording"))
    if len(trials) != run.trial_count:
        raise InputError(INPUTS_GONE)
    return trials, stored_features([trial.recipe for trial in trials], run.channels)


def _decompose(step: Step) -> Store:
    trial = step.run.trials.filter(pk=step.index).select_related("recording").first()
    if trial is None:
        raise InputError(INPUTS_GONE)
    pairs = missing_pairs([trial.recipe], step.pairs)[trial.recipe]  # Another run may have got there first
    span = Trial(trial.number, "", trial.start_s, trial.end_s)
    rows = decompose(trial.recording, span, trial.recipe, pairs, step.run.parameters)
    return lambda: ChannelFeatures.objects.bulk_create(rows, ignore_conflicts=True)


def _analyse(step: Step) -> Store:
    analysis = analysis_of(step.run, *_inputs(step.run))
    if step.stage == Step.Stage.SEARCH:
        return _keeping(step, analysis.search(step.index))
    return _keeping(step, analysis.test(step.index, analysis.merge(_results(step.run, Step.Stage.SEARCH))))


def _keeping(step: Step, result: np.ndarray) -> Store:
    np.save(content := io.BytesIO(), result)
    return lambda: Step.objects.filter(pk=step.pk).update(result=content.getvalue())


def _results(run: Run, stage: Step.Stage) -> Iterator[np.ndarray]:
    results = run.steps.filter(stage=stage).order_by("index").values_list("result", flat=True)
    return (np.load(io.BytesIO(result)) for result in results.iterator(200))
