"""fNIRS trials as datasets: a run's, to train on, and a whole study's, to apply a model to."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from django.db import transaction

from analytics.errors import InputError
from analytics.models.applying import misfit
from analytics.models.dataset import FNIRS, Dataset
from analytics.models.model import Card
from analytics.nirs.acquisition import Acquisition
from analytics.nirs.features import FEATURES_VERSION
from analytics.nirs.labels import LABELINGS
from readsense_site.lab.models import Recording, Study
from readsense_site.lab.studies import touch
from readsense_site.nirs import decompositions
from readsense_site.nirs.models import ChannelFeatures, Run, RunTrial, Signals
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.trials import StudyTrial, study_signals, study_trials

STEP_S = 1.5

Naming = Callable[[int], str]  # from a participant's id


class UnfinishedError(Exception):
    """Some trials have been decomposed and stored. Ask again for the rest."""


def acquisition_of(recordings: Iterable[Signals], parameters: dict[str, Any]) -> Acquisition:
    def of(signals: Signals) -> Acquisition:
        montage = {channel["pair"]: channel["distance_mm"] for channel in signals.channels}
        used = parameters | {"features_version": FEATURES_VERSION}
        return Acquisition.of(montage, signals.description["rate_hz"], used)

    return Acquisition.common([of(one) for one in recordings])


def trial_name(number: int, text: str) -> str:
    return f"{number}. {text}" if text else f"Trial {number}"


def run_dataset(run: Run, trials: Sequence[RunTrial], features: np.ndarray, name: Naming = str) -> Dataset:
    people = [trial.recording.participant_id for trial in trials]
    # The folds must stay as they were, so nobody may have been merged or split.
    then_and_now = set(zip((trial.person for trial in trials), people, strict=True))
    if not len(then_and_now) == len(set(people)) == len({trial.person for trial in trials}):
        raise InputError(decompositions.INPUTS_GONE)
    labeling = LABELINGS[run.parameters["labeling"]]
    return Dataset(
        map(name, people),
        [trial_name(trial.number, trial.text) for trial in trials],
        labels=[labeling.classes[trial.label] for trial in trials],
        label_name=labeling.name,
        durations_s=[trial.end_s - trial.start_s for trial in trials],
        device=FNIRS,
    ).with_signals(features, run.channels, msgspec.convert(run.acquisition, Acquisition))


def study_dataset(study: Study, card: Card, name: Naming) -> tuple[Dataset, dict[str, str]]:
    """Every trial that the model can take, labelled or not, and why it cannot take some people's."""
    assert card.acquisition
    assert card.signal_choice
    preparation, pairs = preparation_of(study), card.signal_choice.channels
    if excluded := [pair for pair in pairs if pair in preparation.excluded_channels]:
        raise InputError(f"The model uses channel {excluded[0]}, which this study excludes.")
    parameters = card.acquisition.parameters | preparation.preprocessing
    recordings = study_signals(study)
    misfits = {one: misfit(card, acquisition_of([one], parameters)) for one in recordings}
    if recordings and all(misfits.values()):
        raise InputError(misfits[recordings[0]])
    trials = [
        one
        for one in study_trials(study, recordings)
        if not (misfits[one.signals] or one.trial.problem or set(one.missing_pairs) & set(pairs))
    ]
    if not trials:
        raise InputError("No recording has a usable trial. Say under Trials which markers start one.")
    recipes = [
        decompositions.recipe_of(one.recording.pk, one.signals.digest, one.trial, parameters)
        for one in trials
    ]
    _decompose(study, dict(zip(recipes, trials, strict=True)), pairs, parameters)
    dataset = Dataset(
        [name(one.recording.participant_id) for one in trials],
        [trial_name(one.trial.number, one.answer.text) for one in trials],
        device=FNIRS,
    )
    acquisition = acquisition_of({one.signals for one in trials}, parameters)
    reasons = {name(one.recording.participant_id): "" for one in recordings}
    reasons |= {name(one.recording.participant_id): why for one, why in misfits.items() if why}
    unusable = "They have no usable trial in the model's channels."
    skipped = {person: reasons[person] or unusable for person in set(reasons) - set(dataset.people)}
    return dataset.with_signals(decompositions.stored_features(recipes, pairs), pairs, acquisition), skipped


def _decompose(
    study: Study, trials: dict[str, StudyTrial], pairs: Sequence[str], parameters: dict[str, Any]
) -> None:
    """For a moment only, so that other jobs get their turn."""
    missing = [(recipe, own) for recipe, own in decompositions.missing_pairs(trials, pairs).items() if own]
    rows: list[ChannelFeatures] = []
    until_s = time.monotonic() + STEP_S
    while missing and not (rows and time.monotonic() > until_s):
        recipe, own = missing.pop()
        rows += decompositions.decompose(
            trials[recipe].recording, trials[recipe].trial, recipe, own, parameters
        )
    if rows:
        with transaction.atomic():
            touch(study.pk)
            present = set(Recording.objects.filter(participant__study=study).values_list("pk", flat=True))
            kept = [row for row in rows if row.recording_id in present]
            ChannelFeatures.objects.bulk_create(kept, ignore_conflicts=True)
    if missing:
        raise UnfinishedError
