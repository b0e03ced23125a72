"""From recordings and answers to the dataset that a model of comprehension takes."""

from collections.abc import Iterable, Sequence

import numpy as np

from analytics.errors import InputError
from analytics.models.dataset import FNIRS, Dataset
from analytics.nirs.acquisition import Acquisition
from analytics.nirs.concentration import Haemoglobin
from analytics.nirs.features import FEATURES_VERSION, trial_features
from analytics.nirs.trials import Trial, stretch


def build_dataset(
    trials: Iterable[tuple[str, Haemoglobin, Trial, str | None]],
    channels: Sequence[str],
    method: str = "iceemdan",
    seed: int = 0,
) -> Dataset:
    """Decomposes each (participant, haemoglobin, trial, its class or None) in this process."""
    decomposition = {"method": method, "seed": seed, "features_version": FEATURES_VERSION}
    rows, acquisitions = [], []
    for person, haemoglobin, trial, label in trials:
        if trial.problem:
            raise InputError(f"Trial {trial.number} of {person} cannot be used: {trial.problem}.")
        if absent := set(channels) - set(haemoglobin.pairs):
            raise InputError(f"The recording of {person} has no channel {min(absent)}.")
        stretched = stretch(haemoglobin, trial)[[haemoglobin.pairs.index(channel) for channel in channels]]
        if np.isnan(stretched).any():
            raise InputError(f"A channel is mostly missing in trial {trial.number} of {person}.")
        features = trial_features(stretched, method, seed)
        rows.append((person, f"Trial {trial.number}", label, trial.duration_s, features))
        montage = {pair: haemoglobin.distances_mm.get(pair) for pair in haemoglobin.pairs}
        rate_hz = (haemoglobin.time_s.size - 1) / np.ptp(haemoglobin.time_s)
        acquisitions.append(Acquisition.of(montage, rate_hz, haemoglobin.preprocessing | decomposition))
    if not rows:
        raise InputError("There are no trials.")
    people, names, labels, durations_s, signals = zip(*rows, strict=True)
    dataset = Dataset(people, names, labels=labels, label_name="class", durations_s=durations_s, device=FNIRS)
    return dataset.with_signals(np.array(signals), channels, Acquisition.common(acquisitions))
