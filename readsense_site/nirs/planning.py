"""Starting a run: fixing its trials, labels and channels, and listing the steps that it needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from analytics.errors import InputError
from analytics.models.settings import Settings
from analytics.nirs.acquisition import Acquisition
from analytics.nirs.features import FEATURES, FEATURES_VERSION
from analytics.nirs.settings import SHUFFLES, SearchSettings
from readsense_site.lab.access import recordings_of
from readsense_site.lab.models import Recording, Study
from readsense_site.lab.studies import touch
from readsense_site.nirs.datasets import STEP_S, acquisition_of, run_dataset
from readsense_site.nirs.decompositions import digest, missing_pairs, recipe_of
from readsense_site.nirs.models import NIRS, Run, RunTrial, Step
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.readiness import scalp_pairs
from readsense_site.nirs.runs import check_room_to_run, queue_next_steps
from readsense_site.nirs.trials import StudyTrial, study_signals, study_trials

if TYPE_CHECKING:
    from analytics.nirs.analysis import Analysis

MAX_CHANNEL_TRIALS = 50_000  # whose features take 180 MB
MAX_NAMED_PAIRS = 8
# Rough CPU seconds: for one channel's three signals, and for the search to weigh one pair of trials.
CHANNEL_S = {"iceemdan": 0.04, "emd": 0.1, "eemd": 4.0, "ceemdan": 8.0}
PAIR_OF_TRIALS_S = 9e-9


@dataclass(frozen=True)
class Inputs:
    trials: list[RunTrial]  # not saved
    channels: list[str]
    notes: list[str]
    acquisition: Acquisition | None

    @property
    def digest(self) -> str:
        return digest(self.channels, [(trial.recipe, trial.person, trial.label) for trial in self.trials])


def current_inputs(study: Study, labeling: str, method: str, seed: int) -> Inputs:
    """What a run would take if it started now."""
    preparation = preparation_of(study)
    everything = study_trials(study, study_signals(study))
    labelled = [(one, label) for one in everything if (label := one.label(labeling)) is not None]
    people: dict[int, int] = {}
    parameters = {**preparation.preprocessing, "method": method, "seed": seed}
    trials = [
        RunTrial(
            recording=one.recording,
            person=people.setdefault(one.recording.participant_id, len(people)),
            number=one.trial.number,
            text=one.answer.text,
            start_s=one.trial.start_s,
            end_s=one.trial.end_s,
            recipe=recipe_of(one.recording.pk, one.signals.digest, one.trial, parameters),
            label=label,
        )
        for one, label in labelled
    ]
    channels, notes = _channels([one for one, _ in labelled], preparation.excluded_channels)
    unusable = sum(bool(one.trial.problem) for one in everything)
    for count, why in [(unusable, "unusable"), (len(everything) - unusable - len(trials), "without a label")]:
        notes += [f"Left out: {count} trial{pluralize(count)} {why}."] if count else []
    recordings = dict.fromkeys(one.signals for one, _ in labelled)
    return Inputs(trials, channels, notes, acquisition_of(recordings, parameters) if trials else None)


def start_run(study: Study, labeling: str = "both", method: str = "iceemdan", **search: Any) -> Run:
    """`search` holds fields of `SearchSettings`."""
    parameters = {"labeling": labeling, "method": method, **asdict(SearchSettings(**search))}
    from analytics.nirs import analysis  # noqa: F401 (slow, so loaded before the study is locked)

    with transaction.atomic():
        touch(study.pk)
        check_room_to_run(study)
        number = max(study.nirs_runs.values_list("number", flat=True), default=0) + 1
        _plan(run := Run(study=study, number=number, parameters=parameters))
    return run


@transaction.atomic
def plan_again(emptied: Run) -> None:
    """With the same labeling and search, on the study as it is now."""
    touch(emptied.study_id)
    for run in Run.objects.filter(pk=emptied.pk, state=Run.State.RUNNING, trial_count=0):
        run.trials.all().delete()
        _plan(run)


def _plan(run: Run) -> None:
    (study := run.study).refresh_from_db()
    inputs = _inputs_now(run)
    _check(study, inputs)
    run.parameters |= asdict(preparation_of(study)) | {"features_version": FEATURES_VERSION}
    run.channels, run.acquisition = inputs.channels, msgspec.to_builtins(inputs.acquisition)
    run.trial_count, run.inputs_digest, run.notes = len(inputs.trials), inputs.digest, inputs.notes
    run.work_total = run.work_done = run.work_done_before = 0
    run.started_at = timezone.now()
    later_steps = list(_analysis_steps(run, analysis_of(run, inputs.trials, np.empty(0, FEATURES))))
    run.save()
    for trial in inputs.trials:
        trial.run = run
    RunTrial.objects.bulk_create(inputs.trials)
    steps = Step.objects.bulk_create([*_decomposition_steps(run, inputs.trials), *later_steps])
    wanted = len(inputs.trials) * len(inputs.channels)
    if reused := wanted - sum(len(step.pairs) for step in steps):
        run.notes = [*run.notes, f"{reused:,} of {wanted:,} decompositions came from earlier runs."]
    run.work_total = sum(step.work for step in steps)
    run.save()
    queue_next_steps(run)


def _inputs_now(run: Run) -> Inputs:
    return current_inputs(run.study, *(run.parameters[name] for name in ("labeling", "method", "seed")))


def is_outdated(run: Run) -> bool:
    return _inputs_now(run).digest != run.inputs_digest


def is_overtaken(run: Run) -> bool:
    """Whether a trial or label that it learnt from has changed. New ones only make it outdated."""
    now = {(trial.recipe, trial.label) for trial in _inputs_now(run).trials}
    return not now.issuperset(run.trials.values_list("recipe", "label"))


def model_settings(run: Run) -> Settings:
    search = {field.name: run.parameters[field.name] for field in fields(SearchSettings)}
    return Settings(**search, shuffles=SHUFFLES)


def analysis_of(run: Run, trials: Sequence[RunTrial], features: np.ndarray) -> "Analysis":
    from analytics.nirs.analysis import Analysis, LabelledSignals

    signals = LabelledSignals.of(run_dataset(run, trials, features))
    return Analysis(signals, model_settings(run).search, SHUFFLES)


def _channels(trials: Sequence[StudyTrial], excluded: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that every trial has, and a note on the rest."""
    recordings = {one.signals for one in trials}
    uses = Counter(
        pair for signals in sorted(recordings, key=lambda one: one.recording_id) for pair in signals.pairs
    )
    gapped = {pair for one in trials for pair in one.missing_pairs}
    short = scalp_pairs(recordings)
    reasons = {
        "short": [pair for pair in uses if pair in short],
        "excluded": [pair for pair in uses if pair in excluded and pair not in short],
        "not in every recording": [pair for pair in uses if uses[pair] < len(recordings)],
        "mostly missing in a trial": [pair for pair in uses if pair in gapped],
    }
    left_out = {pair for pairs in reasons.values() for pair in pairs}
    notes = [f"Channels left out as {why}: {_named(pairs)}." for why, pairs in reasons.items() if pairs]
    return [pair for pair in uses if pair not in left_out], notes


def _named(pairs: Sequence[str]) -> str:
    return (
        ", ".join(pairs)
        if len(pairs) <= MAX_NAMED_PAIRS
        else f"{', '.join(pairs[:3])} and {len(pairs) - 3} more"
    )


def _check(study: Study, inputs: Inputs) -> None:
    unready = recordings_of(study, NIRS).exclude(state=Recording.State.READY).first()
    if unready and unready.state == Recording.State.WAITING:
        raise InputError("Some recordings are still being converted. Try again in a moment.")
    if unready:
        raise InputError(f"The recording of {unready.participant} could not be converted: {unready.message}")
    if not preparation_of(study).start_markers:
        raise InputError("First say which markers start a trial.")
    if not inputs.trials:
        raise InputError("No usable trial has a label. Add the answers, or choose another labeling.")
    if not inputs.channels:
        raise InputError(" ".join(["No channel is left to use.", *inputs.notes]))
    if len(inputs.trials) * len(inputs.channels) > MAX_CHANNEL_TRIALS:
        raise InputError(f"A run takes up to {MAX_CHANNEL_TRIALS:,} trials times channels. Exclude channels.")


def _decomposition_steps(run: Run, trials: Sequence[RunTrial]) -> Iterator[Step]:
    lacking = missing_pairs([trial.recipe for trial in trials], run.channels)
    channel_s = CHANNEL_S[run.parameters["method"]]
    size = max(int(STEP_S / channel_s), 1)
    for trial in trials:
        missing = lacking[trial.recipe]
        for pairs in (missing[start : start + size] for start in range(0, len(missing), size)):
            yield Step(
                run=run, stage=Step.Stage.DECOMPOSE, index=trial.pk, pairs=pairs, work=channel_s * len(pairs)
            )


def _analysis_steps(run: Run, analysis: "Analysis") -> Iterator[Step]:
    search_s = len(analysis.views) * len(analysis.combinations) * run.trial_count**2 * PAIR_OF_TRIALS_S
    stages = [
        (Step.Stage.SEARCH, analysis.search_steps, 0.1 + search_s / analysis.search_steps),
        (Step.Stage.TEST, analysis.test_steps, STEP_S if analysis.settings.forward_selection else 0.3),
    ]
    for stage, count, work in stages:
        yield from (Step(run=run, stage=stage, index=index, work=work) for index in range(count))
