"""Scoring k-NN for every channel combination and k, on many splits and labelings at once.

Who is near whom depends on neither the split nor the labels. So each combination's neighbours are sorted
once, and all splits, all k and all shuffles of the labels are scored from that one order.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.jit import kernel
from analytics.nirs.simd import hot_kernel

MAX_COMBINATIONS = 25_000
# Votes are counted in 8 bits and hits in 16, so that one vector step serves many labelings.
MAX_CLASSES, MAX_VOTES, MAX_SCORED = 3, 2**7 - 1, 2**15 - 1
ABSTAINS = -1

Combination = tuple[int, ...]


class Splits(NamedTuple):
    """Each is (splits, trials). A scored trial's neighbours are the pool's trials outside its own group."""

    scored: np.ndarray
    pool: np.ndarray
    group: np.ndarray

    @classmethod
    def by_person(cls, training: np.ndarray, people: ArrayLike) -> Self:
        """Within each set of training trials, leave one person out at a time."""
        return cls(training, training, np.tile(np.unique(people, return_inverse=True)[1], (len(training), 1)))

    @classmethod
    def by_test_set(cls, held_out: np.ndarray) -> Self:
        return cls(held_out, ~held_out, held_out.astype(np.intp))


def channel_combinations(channels: int, max_size: int) -> list[Combination]:
    """Smallest first, stopping before the size that would pass MAX_COMBINATIONS."""
    found: list[Combination] = []
    for size in range(1, max_size + 1):
        if found and len(found) + comb(channels, size) > MAX_COMBINATIONS:
            break
        found += combinations(range(channels), size)
    return found


def correct_counts(
    features: np.ndarray, candidates: Sequence[Combination], labelings: np.ndarray, splits: Splits, max_k: int
) -> Iterator[np.ndarray]:
    """For each combination, how many scored trials k-NN gets right, as (splits, k - 1, labelings).

    `features` is (trials, channels, features) and `labelings` is (labelings, trials). Equal distances go
    to the earlier trial and, as in scikit-learn, equal votes to the lower class.
    """
    if not 1 <= max_k <= MAX_VOTES or len(features) > MAX_SCORED:
        raise InputError(f"The search takes k from 1 to {MAX_VOTES}, and at most {MAX_SCORED:,} trials.")
    queries, pool = (np.flatnonzero(used.any(axis=0)) for used in (splits.scored, splits.pool))
    query_values, pool_values = (_by_channel(features[trials]) for trials in (queries, pool))
    labels = np.full((len(features) + 1, len(labelings)), ABSTAINS, np.int8)
    labels[:-1] = labelings.T
    keys = np.empty((queries.size, pool.size), np.int64)
    for combination in candidates:
        _distance_keys(query_values, pool_values, np.array(combination), pool, keys)
        keys.sort()
        yield _count_correct(keys, _index_mask(pool), queries, labels, *splits, max_k)


def best_combinations(
    features: np.ndarray, candidates: Sequence[Combination], labelings: np.ndarray, splits: Splits, max_k: int
) -> np.ndarray:
    """(splits, labelings, 3): trials right, the combination's index, and k. The first of equals wins."""
    best = np.full((len(splits.scored), len(labelings), 3), -1, np.int32)
    for index, correct in enumerate(correct_counts(features, candidates, labelings, splits, max_k)):
        _keep_best(correct, index, best)
    return best


def select_forward(
    features: np.ndarray, labels: np.ndarray, split: Splits, max_k: int
) -> tuple[list[int], int]:
    """Adds the feature that helps most, until none helps. Gives those chosen along the last axis, and k."""
    chosen: Combination = ()
    best_correct, best_k = -1, 1
    while candidates := [(*chosen, index) for index in range(features.shape[2]) if index not in chosen]:
        correct, index, k = best_combinations(
            features.swapaxes(1, 2), candidates, labels[None], split, max_k
        )[0, 0]
        if correct <= best_correct:
            break
        chosen, best_correct, best_k = candidates[index], correct, int(k)
    return sorted(chosen), best_k


def vote_shares(known: np.ndarray, labels: np.ndarray, new: np.ndarray, k: int, n_classes: int) -> np.ndarray:
    """(new trials, classes): the share of each class among the k nearest known trials."""
    keys, pool = np.empty((len(new), len(known)), np.int64), np.arange(len(known))
    _distance_keys(_by_channel(new), _by_channel(known), np.arange(known.shape[1]), pool, keys)
    keys.sort()
    return np.eye(n_classes)[labels[keys[:, :k] & _index_mask(pool)]].mean(axis=1)


def _by_channel(features: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(features, 0, -1), float)


@kernel
def _index_mask(pool: np.ndarray) -> int:
    mask = 1
    while mask < pool[-1]:
        mask = 2 * mask + 1
    return mask


@kernel
def _distance_keys(
    queries: np.ndarray, known: np.ndarray, channels: np.ndarray, pool: np.ndarray, keys: np.ndarray
) -> None:
    """Squared distances with the trial's index in their lowest bits, so that a sort carries it along."""
    distances = np.empty(pool.size)
    bits, keep = distances.view(np.int64), ~_index_mask(pool)
    for query in range(len(keys)):
        distances[:] = 0.0
        for channel in channels:
            for feature in range(known.shape[1]):
                own = queries[channel, feature, query]
                for other in range(pool.size):
                    distances[other] += (known[channel, feature, other] - own) ** 2
        for other in range(pool.size):
            keys[query, other] = bits[other] & keep | pool[other]


@kernel
def _count_correct(
    keys: np.ndarray,
    index_mask: int,
    queries: np.ndarray,
    labels: np.ndarray,
    scored: np.ndarray,
    pool: np.ndarray,
    group: np.ndarray,
    max_k: int,
) -> np.ndarray:
    labelings = labels.shape[1]
    correct = np.zeros((len(scored), max_k, labelings), np.int16)
    leads = np.empty((2, labelings), np.int8)  # of classes 1 and 2 over class 0
    nearest = np.empty(max_k, np.uintp)
    for split in range(len(scored)):
        for row, query in enumerate(queries):
            if not scored[split, query]:
                continue
            found = 0
            for rank in range(keys.shape[1]):
                other = nearest[found] = np.uintp(keys[row, rank] & index_mask)
                found += pool[split, other] & (group[split, other] != group[split, query])
                if found == max_k:
                    break
            nearest[found:] = len(labels) - 1  # if the pool has run out, the vote stands
            _tally(labels, query, nearest, leads, correct[split])
    return correct


@hot_kernel
def _tally(
    labels: np.ndarray, query: int, nearest: np.ndarray, leads: np.ndarray, correct: np.ndarray
) -> None:
    """Adds one neighbour's vote at a time. The casts keep the arithmetic in 8 bits."""
    truth, lead_of_one, lead_of_two = labels[query], leads[0], leads[1]
    for lane in range(truth.size):
        lead_of_one[lane] = lead_of_two[lane] = 0
    for k in range(len(correct)):
        hits, votes = correct[k], labels[nearest[k]]
        for lane in range(truth.size):
            vote = votes[lane]
            one = np.int8(lead_of_one[lane] + np.int8(vote == 1) - np.int8(vote == 0))
            two = np.int8(lead_of_two[lane] + np.int8(vote == 2) - np.int8(vote == 0))
            lead_of_one[lane], lead_of_two[lane] = one, two
            winner = np.int8(2) if two > max(one, np.int8(0)) else np.int8(one > 0)
            hits[lane] += winner == truth[lane]


@kernel
def _keep_best(correct: np.ndarray, combination: int, best: np.ndarray) -> None:
    for split in range(correct.shape[0]):
        for k in range(correct.shape[1]):
            for lane in range(correct.shape[2]):
                if correct[split, k, lane] > best[split, lane, 0]:
                    best[split, lane] = np.int64(correct[split, k, lane]), combination, k + 1
