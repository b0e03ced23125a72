"""Splits, baselines and label shuffles for models that estimate a number."""

from collections.abc import Callable, Iterator

import numpy as np

from analytics.evaluation.missing import centre_and_scale, standardised

# From the training rows' features and labels, the estimates for other rows' features.
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def half_splits(n_people: int, repeats: int, seed: int = 0) -> np.ndarray:
    """(repeats, people), true where held out. Each halving is used both ways, so that nobody is left out."""
    order = np.tile(np.arange(n_people), ((repeats + 1) // 2, 1))
    halves = np.random.default_rng(seed).permuted(order, axis=1) < n_people // 2
    return np.stack([halves, ~halves], axis=1).reshape(-1, n_people)[:repeats]


def estimate_held_out(
    learner: Learner, features: np.ndarray, labels: np.ndarray, splits: np.ndarray
) -> np.ndarray:
    """(splits, rows): each split's estimates for the rows that it holds out, and NaN for the others."""
    estimates = np.full(splits.shape, np.nan)
    for row, held_out in zip(estimates, splits, strict=True):
        row[held_out] = learner(features[~held_out], labels[~held_out], features[held_out])
    return estimates


def the_mean(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.full(len(new), labels.mean())


def ridge(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """On standardised features, with a penalty of 1. Solved here, as a report calls it thousands of times."""
    scaling = centre_and_scale(known)
    design = standardised(known, *scaling)
    weights = np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ labels)
    return np.clip(labels.mean() + standardised(new, *scaling) @ weights, labels.min(), labels.max())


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
