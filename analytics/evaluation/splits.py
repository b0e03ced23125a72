"""Which trials a model may learn from, and which it is judged on."""

import numpy as np
from numpy.typing import ArrayLike

from analytics.errors import InputError

MIN_PEOPLE = 3  # one to test on, and two so that selection can hold one out too


def person_folds(people: ArrayLike, n_folds: int = 5, seed: int = 0) -> np.ndarray:
    """(folds, trials), true where a trial is held out. With fewer people than folds, each is a fold."""
    names, person = np.unique(people, return_inverse=True)
    if names.size < MIN_PEOPLE:
        raise InputError(
            f"Testing on people that the model never saw takes labelled trials of at least {MIN_PEOPLE} "
            f"people, and there are {names.size}."
        )
    n_folds = min(n_folds, names.size)
    fold_of_person = np.random.default_rng(seed).permutation(names.size) % n_folds
    return fold_of_person[person] == np.arange(n_folds)[:, None]


def half_splits(n_people: int, repeats: int, seed: int = 0) -> np.ndarray:
    """(repeats, people), true where held out. Each halving is used both ways, so that nobody is left out."""
    order = np.tile(np.arange(n_people), ((repeats + 1) // 2, 1))
    halves = np.random.default_rng(seed).permuted(order, axis=1) < n_people // 2
    return np.stack([halves, ~halves], axis=1).reshape(-1, n_people)[:repeats]


def trial_splits(labels: np.ndarray, test_share: float, repeats: int, seed: int = 0) -> np.ndarray:
    """(repeats, trials), true for the same share of each class. One person can be on both sides."""
    random = np.random.default_rng(seed)
    held_out = np.zeros((repeats, labels.size), bool)
    for split in held_out:
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            split[random.choice(members, round(test_share * members.size), replace=False)] = True
    return held_out
