"""Whether a held-out result is more than luck. People, not trials, are the independent units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MAX_P_VALUE = 0.01
MIN_ERROR_CUT = 0.10


@dataclass(frozen=True)
class Verdict:
    error: float
    baseline_error: float  # of always predicting the mean or the majority
    p_value: float

    @property
    def error_cut(self) -> float:
        return 1 - self.error / self.baseline_error if self.baseline_error else 0.0

    @property
    def has_signal(self) -> bool:
        return self.p_value < MAX_P_VALUE and round(self.error_cut, 12) >= MIN_ERROR_CUT


def shuffled_labels(labels: np.ndarray, people: ArrayLike, count: int, seed: int = 0) -> np.ndarray:
    """(count, trials). Labels move within each person or, if everyone has just one, between people."""
    random = np.random.default_rng(seed)
    _, first_trial, person = np.unique(people, return_index=True, return_inverse=True)
    if np.array_equal(labels, labels[first_trial][person]):
        return random.permuted(np.tile(labels[first_trial], (count, 1)), axis=1)[:, person]
    shuffled = np.tile(labels, (count, 1))
    for own in person == np.arange(first_trial.size)[:, None]:
        shuffled[:, own] = random.permuted(shuffled[:, own], axis=1)
    return shuffled


def swapped_labels(labels: np.ndarray, person: np.ndarray, count: int, seed: int = 0) -> Iterator[np.ndarray]:
    """Each person gets another's labels, in random order, cut or repeated to fit their own trials.

    Shuffling within people would keep every person's mean, which is what a reader's estimate is judged on.
    """
    random = np.random.default_rng(seed)
    rows = [np.flatnonzero(person == one) for one in np.unique(person)]
    for _ in range(count):
        swapped = np.empty_like(labels)
        for own, donor in zip(rows, random.permutation(len(rows)), strict=True):
            swapped[own] = np.resize(random.permutation(labels[rows[donor]]), own.size)
        yield swapped


def permutation_p_value(error: float, shuffled_errors: np.ndarray) -> float:
    """The share of runs, the true one among them, that did at least as well as the true one."""
    return float((1 + np.sum(shuffled_errors <= error)) / (1 + shuffled_errors.size))


def person_interval(values: np.ndarray, people: ArrayLike, confidence: float = 0.95) -> tuple[float, float]:
    """An interval for the mean of per-trial values, from how much people differ (cluster-robust t)."""
    from scipy.special import stdtrit

    _, person = np.unique(people, return_inverse=True)
    mean = values.mean()
    deviations = np.bincount(person, values - mean)
    standard_error = np.sqrt(deviations.size * deviations.var(ddof=1)) / values.size
    margin = stdtrit(deviations.size - 1, (1 + confidence) / 2) * standard_error
    return float(mean - margin), float(mean + margin)
