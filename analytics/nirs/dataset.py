"""From recordings and answers to the features and labels that the analysis takes."""

from collections.abc import Iterable, Sequence

import numpy as np

from analytics.errors import InputError
from analytics.nirs.analysis import Dataset
from analytics.nirs.concentration import Haemoglobin
from analytics.nirs.features import trial_features
from analytics.nirs.trials import Trial, stretch


def build_dataset(
    labelled_trials: Iterable[tuple[str, Haemoglobin, Trial, int]],
    channels: Sequence[str],
    classes: Sequence[str],
    method: str = "iceemdan",
    seed: int = 0,
) -> Dataset:
    """Decomposes each (participant, haemoglobin, trial, index of its class) in this process."""
    rows = []
    for person, haemoglobin, trial, label in labelled_trials:
        if trial.problem:
            raise InputError(f"Trial {trial.number} of {person} cannot be used: {trial.problem}.")
        if absent := set(channels) - set(haemoglobin.pairs):
            raise InputError(f"The recording of {person} has no channel {min(absent)}.")
        stretched = stretch(haemoglobin, trial)[[haemoglobin.pairs.index(channel) for channel in channels]]
        rows.append((trial_features(stretched, method, seed), label, person, trial.duration_s))
    if not rows:
        raise InputError("There are no labelled trials.")
    features, labels, people, durations_s = map(np.array, zip(*rows, strict=True))
    return Dataset(features, channels, labels, classes, people, durations_s)
