"""Which line of text each fixation is on, although the tracker drifts.

A fixation's height is its line's height plus a drift. A Kalman filter follows the drift, and a beam search
runs one filter for each likely reading of the trial so far. A reading is scored by how well its drift
explains the heights, and by how much it resembles reading: lines change at return sweeps, and text gets read.

Heights are in line spacings. x runs from 0 to 1 across the text, in the direction of reading.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.gaze.layout import Layout
from analytics.gaze.trace import Floats, Indices
from analytics.jit import kernel

STRAY = -1
KNOTS = 5  # a drift curve is straight between this many points across the text
CELLS = 10  # coverage is counted in this many parts of the text's width
BEAM, BEAM_PER_LINE, BEAM_DEPTH = 48, 8, 25.0


class Drift(NamedTuple):
    """Standard deviations of the three parts of the drift, and how much of each carries over."""

    offset: float = 0.3  # the calibration's error: the same across the screen,
    bend: float = 0.25  # and varying across it
    creep: float = 0.05  # how much both change from one line to the next
    line_bend: float = 0.1  # a curve of each line's own
    line_memory: float = 0.5
    wander: float = 0.2  # from fixation to fixation
    wander_memory: float = 0.93
    smoothness: float = 0.5  # the share of the text's width over which a curve changes
    scatter: float = 0.08  # where the eye lands
    tail: float = 5.0  # degrees of freedom of Student's t
    jolt: float = 0.3


class Habits(NamedTuple):
    """Chances of what a reader does next."""

    stray: float = 0.015
    stray_again: float = 0.25
    stray_spread: float = 0.8
    brief_ms: float = 100.0  # strays tend to be shorter than this
    sweep_share: float = 0.45  # a move back over this much of the line is as likely a sweep as not
    sweep_softness: float = 0.07
    next_line: float = 0.003  # without a sweep
    previous_line: float = 0.004
    far_line: float = 0.0003
    resume: float = 0.15  # back to the furthest line, after looking up
    new_text: float = 0.7  # log odds for each cell read for the first time
    overshoot: float = 0.04  # how far past the end of a line the eye lands


DRIFT, HABITS, SCALES = Drift(), Habits(), (1.6,)


def assign_lines(x: ArrayLike, y: ArrayLike, duration_ms: ArrayLike, word_boxes: ArrayLike) -> Indices:
    """Per fixation a line from 0, or -1 for a stray.

    Fixations are in order of time. Boxes are rows of left, top, right and bottom in reading order, which
    also tells the direction of reading.
    """
    return lines_in(Layout.of(word_boxes), x, y, duration_ms)


def lines_in(
    layout: Layout,
    x: ArrayLike,
    y: ArrayLike,
    duration_ms: ArrayLike,
    drift: Drift = DRIFT,
    habits: Habits = HABITS,
    scales: tuple[float, ...] = SCALES,
) -> Indices:
    xs, ys, durations = (np.asarray(values, dtype=float) for values in (x, y, duration_ms))
    if xs.ndim != 1 or not xs.shape == ys.shape == durations.shape:
        raise InputError("x, y and durations must be flat arrays of one length.")
    lines = np.full(len(xs), STRAY)
    seen = np.isfinite(xs) & np.isfinite(ys)
    if not seen.any():
        return lines
    origin, end = layout.left.min(), layout.right.max()
    edges = np.array([layout.left, layout.right])
    if layout.direction == "rtl":
        origin, end, edges = end, origin, edges[::-1]
    width = (end - origin) or 1.0
    along = (xs[seen] - origin) / width
    starts, ends = np.ascontiguousarray((edges - origin) / width)
    text = _Text(starts, ends, layout.middle_y / layout.spacing)
    brevity = np.nan_to_num((habits.brief_ms / np.maximum(durations[seen], 1)) ** 2)
    readings = [
        _search(along, ys[seen] / layout.spacing, brevity, text, _filter(along, drift, scale), habits)
        for scale in scales
    ]
    lines[seen] = max(readings, key=lambda reading: reading[1])[0]
    return lines


class _Text(NamedTuple):
    start: Floats
    end: Floats
    y: Floats


class _Filter(NamedTuple):
    """The state is the knots of the calibration's curve, those of the line's curve, and the wander."""

    weights: Floats  # (fixations, state): the drift at a fixation is this times the state
    prior: Floats
    line_decay: Floats
    line_noise: Floats
    wander_memory: float
    wander_variance: float
    scatter_variance: float
    tail: float
    jolt: float


def _filter(along: Floats, drift: Drift, scale: float) -> _Filter:
    knots = np.linspace(0, 1, KNOTS)
    hats = np.maximum(0, 1 - np.abs(along.clip(0, 1)[:, None] - knots) * (KNOTS - 1))
    smooth = np.exp(-0.5 * ((knots[:, None] - knots) / drift.smoothness) ** 2)
    calibration, line = np.s_[:KNOTS, :KNOTS], np.s_[KNOTS:-1, KNOTS:-1]
    prior, line_noise = np.zeros((2, 2 * KNOTS + 1, 2 * KNOTS + 1))
    prior[calibration] = drift.offset**2 + drift.bend**2 * smooth
    prior[line] = (scale * drift.line_bend) ** 2 * smooth
    prior[-1, -1] = (scale * drift.wander) ** 2
    line_noise[calibration] = drift.creep**2 * (1 + smooth)
    line_noise[line] = prior[line] * (1 - drift.line_memory**2)
    return _Filter(
        weights=np.column_stack([hats, hats, np.ones(len(along))]),
        prior=prior,
        line_decay=np.repeat([1.0, drift.line_memory, 1.0], [KNOTS, KNOTS, 1]),
        line_noise=line_noise,
        wander_memory=drift.wander_memory,
        wander_variance=prior[-1, -1] * (1 - drift.wander_memory**2),
        scatter_variance=(scale * drift.scatter) ** 2,
        tail=drift.tail,
        jolt=drift.jolt,
    )


@kernel
def _search(
    x: Floats, y: Floats, brevity: Floats, text: _Text, model: _Filter, habits: Habits
) -> tuple[Indices, float]:
    """The best reading found, and its score."""
    count, lines = len(x), len(text.y)
    parents, choices = np.zeros((count, BEAM), np.int64), np.zeros((count, BEAM), np.int64)
    # One row for each reading. `line` and `last_x` are those of its last fixation that was no stray.
    score, line, last_x, furthest = np.zeros(1), np.full(1, STRAY), np.zeros(1), np.full(1, STRAY)
    covered = np.zeros((1, lines), np.int64)
    mean, covariance = np.zeros((1, len(model.prior))), model.prior.copy().reshape((1, *model.prior.shape))
    for i in range(count):
        weights = model.weights[i]
        cell = 1 << int(min(max(x[i], 0.0), 0.999) * CELLS)
        # Readings compete with others on the same line, so that one line never crowds out the rest.
        best = np.full(2 * lines * BEAM_PER_LINE, -np.inf)
        parent, choice = np.zeros(len(best), np.int64), np.zeros(len(best), np.int64)
        line_variance = _quadratic(model.line_noise, weights)
        decayed = weights * model.line_decay
        for r in range(len(score)):
            _wander(mean[r], covariance[r], model)
            same = (_dot(weights, mean[r]), _quadratic(covariance[r], weights) + model.scatter_variance)
            moved = (
                _dot(decayed, mean[r]),
                _quadratic(covariance[r], decayed) + line_variance + model.scatter_variance,
            )
            stray = habits.stray_again if i and choices[i - 1, r] == STRAY else habits.stray
            stray = min(0.6, stray * (0.75 + brevity[i]))
            for option in range(STRAY, lines):
                if option == STRAY:
                    miss = (y[i] - text.y[max(line[r], 0)] - same[0]) / habits.stray_spread
                    gain = np.log(stray / (np.pi * habits.stray_spread * (1 + miss * miss)))
                    group = lines + max(line[r], 0)
                else:
                    expected, variance = same if line[r] in (option, STRAY) else moved
                    outside = max(text.start[option] - x[i], x[i] - text.end[option], 0.0) / habits.overshoot
                    chance = _move_chance(line[r], option, furthest[r], last_x[r], x[i], text, habits)
                    gain = np.log((1 - stray) * chance / (1 + outside * outside))
                    gain += _log_student(y[i] - text.y[option] - expected, variance, model.tail)
                    if outside == 0 and not covered[r, option] & cell:
                        gain += habits.new_text
                    group = option
                weakest = group * BEAM_PER_LINE
                weakest += int(np.argmin(best[weakest : weakest + BEAM_PER_LINE]))
                if score[r] + gain > best[weakest]:
                    best[weakest], parent[weakest], choice[weakest] = score[r] + gain, r, option
        kept = np.flatnonzero(best >= best.max() - BEAM_DEPTH)
        kept = kept[np.argsort(-best[kept])[:BEAM]]
        score, source = best[kept], parent[kept]
        parents[i, : len(kept)], choices[i, : len(kept)] = source, choice[kept]
        line, last_x, furthest, covered = line[source], last_x[source], furthest[source], covered[source]
        mean, covariance = mean[source], covariance[source]
        for r in range(len(kept)):
            chosen = choices[i, r]
            if chosen == STRAY:
                continue
            if line[r] not in (chosen, STRAY):
                _change_line(mean[r], covariance[r], model)
            _observe(mean[r], covariance[r], weights, y[i] - text.y[chosen], model)
            line[r], last_x[r], furthest[r] = chosen, x[i], max(furthest[r], chosen)
            covered[r, chosen] |= cell
    path, r = np.empty(count, np.int64), 0
    for i in range(count - 1, -1, -1):
        path[i], r = choices[i, r], parents[i, r]
    return path, score[0]


@kernel
def _move_chance(
    source: int, target: int, furthest: int, from_x: float, to_x: float, text: _Text, habits: Habits
) -> float:
    """The chance of going from one line to another, given the horizontal move."""
    if source == STRAY:
        return 1.0 if target == 0 else 0.02
    down = up = 0.0
    if source + 1 < len(text.y):
        length = max(text.end[source] - text.start[source], 0.3)
        back = (from_x - text.start[source] - (to_x - text.start[source + 1])) / length
        down = habits.next_line + 0.97 / (1 + np.exp((habits.sweep_share - back) / habits.sweep_softness))
    if source > 0:
        up = habits.previous_line + 0.5 / (1 + np.exp((0.6 - to_x + from_x) / habits.sweep_softness))
    if target == source:
        return max(1 - down - up, 0.01)
    chance = (
        down if target == source + 1 else up if target == source - 1 else habits.far_line * (1 + 10 * down)
    )
    return max(chance, habits.resume) if target == furthest else chance


@kernel
def _log_student(miss: float, variance: float, tail: float) -> float:
    return -0.5 * np.log(2.2 * np.pi * variance) - (tail + 1) / 2 * np.log1p(miss * miss / variance / tail)


@kernel
def _wander(mean: Floats, covariance: Floats, model: _Filter) -> None:
    mean[-1] *= model.wander_memory
    for k in range(len(mean)):
        covariance[-1, k] *= model.wander_memory
        covariance[k, -1] *= model.wander_memory
    covariance[-1, -1] += model.wander_variance


@kernel
def _change_line(mean: Floats, covariance: Floats, model: _Filter) -> None:
    for j, decay in enumerate(model.line_decay):
        mean[j] *= decay
        for k in range(len(mean)):
            covariance[j, k] = covariance[j, k] * decay * model.line_decay[k] + model.line_noise[j, k]


@kernel
def _observe(mean: Floats, covariance: Floats, weights: Floats, drift: float, model: _Filter) -> None:
    miss = drift - _dot(weights, mean)
    variance = _quadratic(covariance, weights) + model.scatter_variance
    excess = max(0.0, (miss * miss - variance) / (model.tail + 1))
    covariance[-1, -1] += model.jolt * excess
    variance += excess
    shared = np.empty(len(mean))
    for j in range(len(mean)):
        shared[j] = _dot(covariance[j], weights)
    for j in range(len(mean)):
        mean[j] += shared[j] * miss / variance
        for k in range(len(mean)):
            covariance[j, k] -= shared[j] * shared[k] / variance


@kernel
def _dot(a: Floats, b: Floats) -> float:
    """Numba's own calls BLAS, which costs more than these few products."""
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@kernel
def _quadratic(matrix: Floats, vector: Floats) -> float:
    total = 0.0
    for k in range(len(vector)):
        if vector[k]:
            total += vector[k] * _dot(matrix[k], vector)
    return total
