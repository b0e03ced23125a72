"""A Kalman filter for a tracker's vertical error during one trial.

The drift is an offset, plus a bend across the text that changes a little with each line, plus a wander
from fixation to fixation. Its state is these in that order. Heights are in line spacings.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.jit import kernel

KNOTS = 5  # the bend is straight between this many points across the text


class Drift(NamedTuple):
    """Standard deviations, and how much of each part carries over.

    They allow about twice the drift of a usual trial: this costs a good trial little, and saves a bad one.
    """

    offset: float = 0.3
    bend: float = 0.5
    bend_memory: float = 0.87
    bend_width: float = 0.3  # the share of the text's width over which the bend changes
    wander: float = 0.32
    wander_memory: float = 0.85
    scatter: float = 0.05  # of where the eye lands
    tail: float = 5.0  # degrees of freedom of Student's t
    jolt: float = 0.45  # how much of a surprise is put down to wander


class Filter(NamedTuple):
    drift: Drift
    weights: Floats  # (fixations, state): the drift at a fixation is this times the state
    prior: Floats
    line_decay: Floats
    line_noise: Floats


def filter_for(x: Floats, drift: Drift) -> Filter:
    """`x` is each fixation's place across the text, from 0 to 1."""
    knots = np.linspace(0, 1, KNOTS)
    nearness = np.maximum(0, 1 - np.abs(x.clip(0, 1)[:, None] - knots) * (KNOTS - 1))
    bend = np.pad(drift.bend**2 * np.exp(-0.5 * ((knots[:, None] - knots) / drift.bend_width) ** 2), 1)
    return Filter(
        drift,
        weights=np.pad(nearness, ((0, 0), (1, 1)), constant_values=1),
        prior=bend + np.diag([drift.offset**2, *[0] * KNOTS, drift.wander**2]),
        line_decay=np.pad(np.full(KNOTS, drift.bend_memory), 1, constant_values=1),
        line_noise=bend * (1 - drift.bend_memory**2),
    )


@kernel
def wander(mean: Floats, covariance: Floats, drift: Drift) -> None:
    mean[-1] *= drift.wander_memory
    for k in range(len(mean)):
        covariance[-1, k] *= drift.wander_memory
        covariance[k, -1] *= drift.wander_memory
    covariance[-1, -1] += drift.wander**2 * (1 - drift.wander_memory**2)


@kernel
def change_line(mean: Floats, covariance: Floats, model: Filter) -> None:
    for j, decay in enumerate(model.line_decay):
        mean[j] *= decay
        for k in range(len(mean)):
            covariance[j, k] = covariance[j, k] * decay * model.line_decay[k] + model.line_noise[j, k]


@kernel
def predict(mean: Floats, covariance: Floats, weights: Floats, drift: Drift) -> tuple[float, float]:
    """The drift expected at a fixation, and its variance."""
    expected, variance = 0.0, drift.scatter**2
    for j in range(len(mean)):
        expected += weights[j] * mean[j]
        for k in range(len(mean)):
            variance += weights[j] * covariance[j, k] * weights[k]
    return expected, variance


@kernel
def observe(mean: Floats, covariance: Floats, weights: Floats, seen: float, drift: Drift) -> None:
    expected, variance = predict(mean, covariance, weights, drift)
    miss = seen - expected
    excess = max(0.0, (miss * miss - variance) / (drift.tail + 1))
    covariance[-1, -1] += drift.jolt * excess
    variance += excess
    shared = np.zeros(len(mean))
    for j in range(len(mean)):
        for k in range(len(mean)):
            shared[j] += covariance[j, k] * weights[k]
    for j in range(len(mean)):
        mean[j] += shared[j] * miss / variance
        for k in range(len(mean)):
            covariance[j, k] -= shared[j] * shared[k] / variance


@kernel
def log_density(miss: float, variance: float, drift: Drift) -> float:
    """Student's t, whose normalising constant is near 2.2 pi for any tail of 3 to 10."""
    spread = np.log1p(miss * miss / variance / drift.tail)
    return -0.5 * np.log(2.2 * np.pi * variance) - (drift.tail + 1) / 2 * spread
