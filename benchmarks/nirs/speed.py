"""ICEEMDAN beside PyEMD, and the search beside scikit-learn, in CPU time on one core."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from PyEMD import CEEMDAN
from sklearn.neighbors import NearestNeighbors

from analytics.evaluation.splits import trial_splits
from analytics.nirs import haemoglobin, iceemdan
from analytics.nirs.decomposition import NOISE_LEVEL, REALISATIONS
from analytics.nirs.search import Splits, channel_combinations, correct_counts
from analytics.nirs.trials import TrialRule, find_trials, stretch
from analytics.simulation.nirs import END, START, SimulatedStudy

Result = TypeVar("Result")
PEER_SIGNALS = 3


def cpu_timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def reference_error(reference: Path) -> float:
    """The largest difference from the authors' output, in SDs of the signal."""
    signal, *expected = np.loadtxt(reference, delimiter=",", skiprows=1).T
    noise = np.random.RandomState(1).normal(size=(REALISATIONS, signal.size))
    return float(np.abs(iceemdan(signal, len(expected) - 1, noise) - expected).max() / signal.std())


def decomposition_speed(references: list[Path]) -> dict[str, float]:
    """Both decompose the same signals, real ones and simulated ones, into 5 IMFs."""
    recording, _ = next(SimulatedStudy(trials=1).participants())
    (trial,) = find_trials(recording.markers, recording.time_s, TrialRule([START], END))
    real = [np.loadtxt(path, delimiter=",", skiprows=1, usecols=0) for path in references]
    signals = np.vstack([*real, stretch(haemoglobin(recording), trial)[0]])[:PEER_SIGNALS]
    peer = CEEMDAN(REALISATIONS, NOISE_LEVEL, parallel=False)
    iceemdan(signals[0], seed=1)  # compiles; the timed call draws and decomposes its own noise
    one_trial = np.tile(signals, (60 // PEER_SIGNALS, 1))
    ours_s = cpu_timed(lambda: iceemdan(one_trial, seed=2))[1] / len(one_trial)
    peer_s = cpu_timed(lambda: [peer.ceemdan(signal, max_imf=5) for signal in signals])[1] / len(signals)
    return {"iceemdan_ms": ours_s * 1000, "pyemd_ms": peer_s * 1000, "iceemdan_speedup": peer_s / ours_s}


def search_speed(trials: int = 274, channels: int = 20, max_k: int = 25) -> dict[str, float]:
    """One 70/30 split of as many trials as the paper's third labeling has."""
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(trials, channels, 3)), (random.random(trials) < 0.63).astype(int)
    combinations, (test,) = channel_combinations(channels, 4), trial_splits(labels, 0.3, 1)

    def ours(count: int) -> list[np.ndarray]:
        scores = correct_counts(
            features, combinations[:count], labels[None], Splits.by_test_set(test[None]), max_k
        )
        return [correct[0, :, 0] for correct in scores]

    def peer(combination: tuple[int, ...]) -> np.ndarray:
        table = features[:, combination].reshape(trials, -1)
        index = NearestNeighbors(n_neighbors=max_k).fit(table[~test])
        votes = labels[~test][index.kneighbors(table[test], return_distance=False)].cumsum(axis=1)
        return np.sum((2 * votes > np.arange(1, max_k + 1)) == labels[test, None], axis=0)

    ours(1)
    our_scores, ours_s = cpu_timed(lambda: ours(len(combinations)))
    peer_scores, peer_s = cpu_timed(lambda: list(map(peer, combinations)))
    return {
        "search_s": ours_s,
        "sklearn_search_s": peer_s,
        "search_speedup": peer_s / ours_s,
        "search_scores_differing": int(np.sum(np.array(our_scores) != peer_scores)),
    }
