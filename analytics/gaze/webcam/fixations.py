"""Fixations in slow, noisy and irregular gaze.

At 10 to 30 Hz a saccade falls between two samples, and noise moves the point as far as a saccade does, so no
speed threshold can tell them apart. The path is instead cut into the steady stretches that fit it best, where
each cut must explain more than noise would (optimal partitioning).
"""

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats
from analytics.gaze.recording import Fixations
from analytics.jit import kernel

MIN_FIXATION_MS = 100
MAX_FIXATION_MS = 2_000
MAX_FIXATION_SAMPLES = 120  # bounds the work on a forged rate
MAX_STEP_MS = 250  # a longer step is a gap: nothing is known of it, and no fixation spans it
CUT_COST = 12  # in noise variances: BIC for a cut's three numbers, in two seconds of samples
MIN_NOISE_PX = 2


def sample_durations_ms(t_ms: Floats) -> Floats:
    """How long each sample stands for: until the next one or, before a gap, a usual step."""
    steps = np.diff(t_ms, append=np.inf)
    regular = steps <= MAX_STEP_MS
    return np.where(regular, steps, np.median(steps[regular]) if regular.any() else 0)


def noise_px(x: Floats, y: Floats) -> float:
    """The standard deviation along one axis, from the shorter steps, since the longer hold the saccades."""
    steps = np.hypot(np.diff(x), np.diff(y))
    steps, share = steps[steps > 0], 0.3
    if not len(steps):
        return MIN_NOISE_PX
    return max(MIN_NOISE_PX, np.quantile(steps, share) / np.sqrt(-4 * np.log(1 - share)))  # Rayleigh


def find_fixations(t_ms: Floats, x: Floats, y: Floats) -> Fixations:
    """Takes samples in order of time, in pixels. NaN is a lost sample."""
    seen = np.isfinite(x) & np.isfinite(y)
    t_ms, x, y = (np.asarray(values, float)[seen] for values in (t_ms, x, y))
    if not len(t_ms):
        return Fixations.of()
    starts = _stretch_starts(t_ms, x, y, CUT_COST * noise_px(x, y) ** 2)
    counts = np.diff(starts, append=len(t_ms))
    fixations = Fixations.of(
        t_ms[starts],
        duration_ms=np.add.reduceat(sample_durations_ms(t_ms), starts),
        x=np.add.reduceat(x, starts) / counts,
        y=np.add.reduceat(y, starts) / counts,
    )
    return fixations[(counts > 1) & (fixations.duration_ms >= MIN_FIXATION_MS)]


@kernel
def _stretch_starts(t_ms: Floats, x: Floats, y: Floats, cut_cost: float) -> NDArray[np.intp]:
    least_cost = np.full(len(t_ms) + 1, np.inf)
    least_cost[0] = 0
    best_start = np.zeros(len(t_ms), np.intp)
    for last in range(len(t_ms)):
        sum_x = sum_y = squares = 0.0
        for first in range(last, max(-1, last - MAX_FIXATION_SAMPLES), -1):
            if t_ms[last] - t_ms[first] > MAX_FIXATION_MS:
                break
            dx, dy = x[first] - x[last], y[first] - y[last]
            sum_x, sum_y, squares = sum_x + dx, sum_y + dy, squares + dx * dx + dy * dy
            cost = least_cost[first] + cut_cost + squares - (sum_x**2 + sum_y**2) / (last - first + 1)
            if cost < least_cost[last + 1]:
                least_cost[last + 1], best_start[last] = cost, first
            if first and t_ms[first] - t_ms[first - 1] > MAX_STEP_MS:
                break

    is_start = np.zeros(len(t_ms), np.bool_)
    end = len(t_ms)
    while end:
        end = best_start[end - 1]
        is_start[end] = True
    return np.flatnonzero(is_start)
