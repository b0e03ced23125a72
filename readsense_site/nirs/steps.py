"""Doing one step of a run. Each works outside any transaction, and then stores its outcome in a short one."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from analytics.errors import InputError
from analytics.nirs import Haemoglobin, haemoglobin
from analytics.nirs.features import FEATURES, trial_features
from analytics.nirs.trials import Trial, stretch
from readsense_site.lab.models import Recording
from readsense_site.lab.studies import touch
from readsense_site.nirs import runs
from readsense_site.nirs.models import ChannelFeatures, Run, RunTrial, Step
from readsense_site.nirs.planning import analysis_of, recipe_of
from readsense_site.nirs.preparation import PREPROCESSING
from readsense_site.nirs.signals import digest_of, stored_recording

Store = Callable[[], object]
INPUTS_GONE = "A recording was deleted or read anew after this run began. Start a new run."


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
        runs.stop(run, Run.State.FAILED, str(error))


def give_up(step_id: int) -> None:
    if step := Step.objects.filter(pk=step_id).first():
        message = "A step stopped unexpectedly, perhaps for lack of memory. The server's log has more."
        runs.stop(step.run, Run.State.FAILED, message)


def stored_features(run: Run, trials: Sequence[RunTrial]) -> np.ndarray:
    """(trials, channels) of FEATURES."""
    features = np.zeros((len(trials), len(run.channels)), FEATURES)
    rows = {trial.recipe: index for index, trial in enumerate(trials)}
    columns = {pair: index for index, pair in enumerate(run.channels)}
    stored = ChannelFeatures.objects.filter(recipe__in=rows, pair__in=columns)
    found = 0
    for recipe, pair, values in stored.values_list("recipe", "pair", "values").iterator():
        features[rows[recipe], columns[pair]] = np.frombuffer(values, FEATURES)[0]
        found += 1
    if found < features.size:
        raise InputError(INPUTS_GONE)
    return features


def _decompose(step: Step) -> Store:
    parameters = step.run.parameters
    trial = step.run.trials.filter(pk=step.index).select_related("recording").first()
    if trial is None:
        raise InputError(INPUTS_GONE)
    # Another run may have got there first.
    known = set(ChannelFeatures.objects.filter(recipe=trial.recipe).values_list("pair", flat=True))
    pairs = [pair for pair in step.pairs if pair not in known]
    if not pairs:
        return lambda: None
    preprocessing = json.dumps({name: parameters[name] for name in PREPROCESSING})
    digest, converted = _converted(trial.recording, trial.recording.file.name, preprocessing)
    span = Trial(trial.number, "", trial.start_s, trial.end_s)
    if trial.recipe != recipe_of(trial.recording_id, digest, span, parameters):
        raise InputError(INPUTS_GONE)
    wanted = stretch(converted, span)[[converted.pairs.index(pair) for pair in pairs]]
    features = trial_features(wanted, parameters["method"], parameters["seed"])
    rows = [
        ChannelFeatures(recording=trial.recording, recipe=trial.recipe, pair=pair, values=values.tobytes())
        for pair, values in zip(pairs, features, strict=True)
    ]
    return lambda: ChannelFeatures.objects.bulk_create(rows, ignore_conflicts=True)


@lru_cache(maxsize=2)
def _converted(recording: Recording, file_name: str, preprocessing: str) -> tuple[str, Haemoglobin]:
    """Kept, since a recording's trials come one after another. A new reading has a new `file_name`."""
    measured = stored_recording(recording)
    return digest_of(measured), haemoglobin(measured, **json.loads(preprocessing))


def _analyse(step: Step) -> Store:
    run = step.run
    trials = list(run.trials.all())
    if len(trials) != run.trial_count:
        raise InputError(INPUTS_GONE)
    analysis = analysis_of(run, trials, stored_features(run, trials))
    if step.stage == Step.Stage.SEARCH:
        return _keeping(step, analysis.search(step.index))
    best = analysis.merge(_results(run, Step.Stage.SEARCH))
    if step.stage == Step.Stage.TEST:
        return _keeping(step, analysis.test(step.index, best))

    from analytics.nirs.report import build_report

    report = build_report(analysis, best, list(_results(run, Step.Stage.TEST)))
    estimates = report.pop("estimates")  # which belong to people, and so go with them
    for trial, fold, shares in zip(trials, estimates["fold"], estimates["shares"], strict=True):
        trial.fold, trial.vote_shares = fold, shares

    def store() -> None:
        RunTrial.objects.bulk_update(trials, ["fold", "vote_shares"])
        Run.objects.filter(pk=run.pk).update(state=Run.State.DONE, report=report, finished_at=timezone.now())
        run.steps.all().delete()

    return store


def _keeping(step: Step, result: np.ndarray) -> Store:
    np.save(content := io.BytesIO(), result)
    return lambda: Step.objects.filter(pk=step.pk).update(result=content.getvalue())


def _results(run: Run, stage: Step.Stage) -> Iterator[np.ndarray]:
    results = run.steps.filter(stage=stage).order_by("index").values_list("result", flat=True)
    return (np.load(io.BytesIO(result)) for result in results.iterator(200))
