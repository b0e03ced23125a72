"""Simulated datasets for each kind of model. They test the flow, and are no evidence of accuracy."""

import numpy as np

from analytics.models.dataset import FNIRS, Dataset
from analytics.models.kinds import KINDS
from analytics.nirs.acquisition import Acquisition
from analytics.nirs.features import FEATURES
from analytics.pointer.trajectories import POINTS


def simulated_features(
    people: int = 20, trials: int = 6, features: int = 4, effect: float = 1.0, seed: int = 0
) -> Dataset:
    """Ratings from 2 to 5 that follow a reader's skill, as do the first two features if `effect` is not 0."""
    random = np.random.default_rng(seed)
    ease = np.repeat(random.normal(size=people), trials) + random.normal(0, 0.6, people * trials)
    habits = np.repeat(random.normal(0, 0.2, (features, people)), trials, axis=1)
    values = habits + random.normal(0, 0.3, habits.shape)
    values[:2] += effect * ease
    return Dataset(
        *_keys(people, trials),
        features={f"feature {number}": column for number, column in enumerate(values, 1)},
        labels=np.clip(np.round(3.5 + ease), 2, 5).tolist(),
        label_name="rating",
        durations_s=random.uniform(20, 60, ease.size),
        correct=ease + random.normal(0, 2, ease.size) > 0,
    )


def simulated_trajectories(people: int = 12, trials: int = 10, effect: float = 1.0, seed: int = 0) -> Dataset:
    """Moves up the screen, of which the "hesitant" ones bend further if `effect` is not 0."""
    random, count = np.random.default_rng(seed), people * trials
    hesitant, progress = random.random(count) < 0.5, np.linspace(0, 1, POINTS)
    bends = random.normal(0.1, 0.05, count) + 0.2 * effect * hesitant
    paths = np.empty((count, POINTS, 3))
    paths[:, :, 0] = random.uniform(1, 3, (count, 1)) * progress
    paths[:, :, 1] = 0.5 + 0.3 * progress - bends[:, None] * np.sin(np.pi * progress)
    paths[:, :, 2] = 0.9 - random.uniform(0.7, 0.8, (count, 1)) * progress
    labels = np.where(hesitant, "hesitant", "direct").tolist()
    return Dataset(*_keys(people, trials), trajectories=paths, labels=labels, device="mouse")


def simulated_signals(
    people: int = 12, trials: int = 10, channels: int = 3, effect: float = 1.0, seed: int = 0
) -> Dataset:
    """fNIRS features that are noise, but for the first channel's if `effect` is not 0."""
    random, pairs = np.random.default_rng(seed), [f"S{number + 1}_D1" for number in range(channels)]
    understood, signals = (
        random.random(people * trials) < 0.6,
        np.zeros((people * trials, channels), FEATURES),
    )
    for field in ("sax", "trend"):
        signals[field] = random.normal(size=signals[field].shape)
    signals["sax"][understood, 0] += 2 * effect
    dataset = Dataset(
        *_keys(people, trials),
        labels=np.where(understood, "understood", "not understood").tolist(),
        durations_s=random.uniform(20, 60, understood.size),
        device=FNIRS,
    )
    return dataset.with_signals(signals, pairs, Acquisition.of(dict.fromkeys(pairs, 30), 10, {"ppf": 6}))


def simulated_for(kind: str, people: int, effect: float = 1.0, seed: int = 0) -> Dataset:
    if KINDS[kind].takes == "signals":
        return simulated_signals(people, effect=effect, seed=seed)
    simulate = simulated_trajectories if KINDS[kind].needs_trajectories else simulated_features
    return simulate(people, effect=effect, seed=seed)


def _keys(people: int, trials: int) -> tuple[list[str], list[str]]:
    rows = range(people * trials)
    return [f"P{row // trials + 1:02}" for row in rows], [f"text {row % trials + 1}" for row in rows]
