"""MTJL beside a general convex solver, and the speed of the models. The data is simulated."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from analytics.estimators import MTJLRegressor, TrajectoryKNN
from analytics.models import Settings, train
from analytics.simulation.datasets import simulated_features, simulated_trajectories
from benchmarks.harness import python_peer

TOLERANCE = 1e-7  # for both solvers
CASES = {  # people, trials, indicators, gamma
    "paper": (37, 42, 16, 1),
    "large_gamma": (37, 42, 16, 300),
    "few_trials": (37, 4, 16, 1),
    "few_trials_large_gamma": (37, 4, 16, 100),
    "few_people": (10, 6, 16, 10),
}


def _objective(model: MTJLRegressor, trials: np.ndarray, scores: np.ndarray) -> float:
    misses = np.sum(trials * model.coef_, axis=2) + model.intercept_ - scores[:, None]
    return np.sum(misses**2) + np.sum(model.coef_**2) + model.gamma * np.linalg.norm(model.coef_, "nuc")


def optimum() -> dict[str, Any]:
    """The gap is of the default settings. The speed is with both solvers at the same, tight tolerance."""
    cases, ours, seconds = [], [], 0.0
    for people, count, indicators, gamma in CASES.values():
        dataset = simulated_features(people, count, indicators)
        trials = dataset.matrix(list(dataset.features)).reshape(people, count, indicators)
        trials /= trials.std(axis=(0, 1))
        scores = 10 * dataset.label_numbers().reshape(people, count).mean(axis=1)
        started = time.process_time()
        model = MTJLRegressor(1, gamma, tol=TOLERANCE).fit(trials, scores)
        seconds += time.process_time() - started
        ours.append(
            [_objective(one, trials, scores) for one in (MTJLRegressor(1, gamma).fit(trials, scores), model)]
        )
        cases.append(
            {"X": trials.tolist(), "y": scores.tolist(), "alpha": 1, "gamma": gamma, "eps": TOLERANCE}
        )
    command = [python_peer("cvxpy"), "-P", Path(__file__).with_name("convex_peer.py")]
    output = subprocess.check_output(list(map(str, command)), input=json.dumps(cases), text=True)
    optima, peer_seconds = np.array([json.loads(line) for line in output.splitlines()]).T
    gaps, timed_gaps = (np.array(ours).T / optima - 1).tolist()
    return {
        "mtjl_objective_gap": max(map(abs, gaps)),
        "mtjl_objective_gaps": dict(zip(CASES, gaps, strict=True)),
        "mtjl_timed_objective_gap": max(map(abs, timed_gaps)),
        "mtjl_times_faster_than_cvxpy": peer_seconds.sum() / seconds,
    }


def speed() -> dict[str, Any]:
    """In CPU time. The ability figure is for the whole report but its permutation test."""
    dataset = simulated_features(74, 42, 16)
    train("ability", dataset, Settings(shuffles=0, splits=2))
    started = time.process_time()
    train("ability", dataset, Settings(shuffles=0))
    ability_s = time.process_time() - started

    stored, times_s = simulated_trajectories(1000, 100), []
    classifier = TrajectoryKNN(25).fit(np.asarray(stored.trajectories), stored.label_classes())
    for path in np.asarray(simulated_trajectories(2, 10, seed=1).trajectories):
        started = time.process_time()
        classifier.predict_proba(path[None])
        times_s.append(time.process_time() - started)
    return {"mtjl_100_splits_s": ability_s, "knn_100000_ms": 1000 * np.median(times_s)}
