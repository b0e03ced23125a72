"""Which features a model takes, and what they are called."""

from collections.abc import Sequence

import numpy as np

from analytics.errors import InputError
from analytics.gaze.indicators import MEASURES
from analytics.models.behaviour import FEATURE_LABELS
from analytics.models.dataset import Dataset

MIN_PEOPLE_WITH_FEATURE = 4
REQUIRED_SHARE = 0.8  # a feature that this share of the training rows had is required of new data

_PER_CHARACTER = {one.name: f"{one.label} {one.unit}" for one in MEASURES if one.unit == "per character"}
_LABELS = {measure.name: measure.label for measure in MEASURES} | _PER_CHARACTER | FEATURE_LABELS


def label_of(feature: str) -> str:
    return _LABELS.get(feature, feature)


def listed(features: Sequence[str]) -> str:
    return ", ".join(f"“{label_of(feature)}”" for feature in features)


def choose_features(
    dataset: Dataset, asked: Sequence[str], own_sets: Sequence[Sequence[str]]
) -> tuple[list[str], list[str]]:
    """The features to use, and a note on those left out. Labels play no part in the choice.

    Unless some are asked for, it takes the best covered of the model's own sets; with none here, all columns.
    """
    if unknown := [name for name in asked if name not in dataset.features]:
        raise InputError(f"The data has no feature {listed(unknown)}.")
    offered = [names for names in own_sets if set(names) <= set(dataset.features)]
    best = max(offered, key=lambda names: np.isfinite(dataset.matrix(names)).sum(), default=dataset.features)
    wanted = list(dict.fromkeys([*(asked or best), *dataset.covariates]))
    usable = [name for name in wanted if _is_usable(dataset, dataset.features[name])]
    if not set(usable) - set(dataset.covariates):
        raise InputError("None of the model's features is available and varies in the labelled data.")
    lacking = [name for name in wanted if name not in usable]
    return usable, [f"Left out, as unavailable or constant here: {listed(lacking)}."] if lacking else []


def required_features(dataset: Dataset, features: Sequence[str]) -> list[str]:
    shares = np.isfinite(dataset.matrix(features)).mean(axis=0)
    return [name for name, share in zip(features, shares, strict=True) if share >= REQUIRED_SHARE]


def measured_rows(dataset: Dataset, features: Sequence[str]) -> np.ndarray:
    """The rows with a measure of the trial itself; an exam score alone is no trial."""
    measures = [name for name in features if name not in dataset.covariates] or features
    return np.asarray(np.isfinite(dataset.matrix(measures)).any(axis=1))


def _is_usable(dataset: Dataset, values: np.ndarray) -> bool:
    known = np.isfinite(values)
    return len(set(dataset.people[known])) >= MIN_PEOPLE_WITH_FEATURE and bool(np.ptp(values[known]))
