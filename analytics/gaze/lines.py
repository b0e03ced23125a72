"""Which line of text each fixation is on, although the tracker drifts.

A beam search keeps the likeliest paths through the lines, each with its own estimate of the drift. A path
is scored by how well that drift explains the fixations' heights, and by how much it resembles reading.

Heights are in line spacings. x runs from 0 to 1 across the text, in the direction of reading.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Indices, as_floats
from analytics.errors import InputError
from analytics.gaze.drift import Drift, Filter, change_line, filter_for, log_density, observe, predict, wander
from analytics.gaze.layout import Layout
from analytics.jit import kernel

STRAY = -1
MAX_DRIFT = 2.5
LONGEST_FIXATION_S = 5
BEAM, BEAM_PER_LINE = 16, 3
BEAM_DEPTH = 25.0  # in log likelihood, below the best path


class Habits(NamedTuple):
    """Chances of what a reader does next."""

    late_start: float = 0.003  # on a given line other than the first
    next_line: float = 0.002  # with no sweep
    previous_line: float = 0.002
    far_line: float = 0.0003
    resume: float = 0.15  # back to the furthest line, after looking up
    finish_odds: float = 50.0  # of reaching the last line
    sweep_share: float = 0.5  # a move back over this much of the line is as likely a sweep as not
    sweep_softness: float = 0.06
    overshoot: float = 0.04  # how far past the end of a line the eye lands
    stray: float = 0.06
    stray_again: float = 0.25
    stray_spread: float = 0.8
    brief_ms: float = 100.0  # strays tend to be shorter than this


class _Text(NamedTuple):
    start: Floats
    end: Floats
    y: Floats


class _Paths(NamedTuple):
    """One row for each path. `line` and `x` are those of its last fixation that was no stray."""

    score: Floats
    choice: Indices
    line: Indices
    x: Floats
    furthest: Indices
    mean: Floats
    covariance: Floats


def assign_lines(x: ArrayLike, y: ArrayLike, duration_ms: ArrayLike, word_boxes: ArrayLike) -> Indices:
    """Per fixation a line from 0, or -1 for a stray.

    Fixations are in order of time. Boxes are rows of left, top, right and bottom in reading order, which
    also tells the direction of reading.
    """
    layout, durations = Layout.of(word_boxes), as_floats("duration_ms", duration_ms)
    if layout.is_scrambled:
        raise InputError(
            "The word boxes keep returning to lines that they have left. Put them in reading order."
        )
    if ((durations != durations.round()) & (durations < LONGEST_FIXATION_S)).sum() > durations.size / 2:
        raise InputError("The durations look like seconds. Give them in milliseconds.")
    return lines_in(layout, x, y, durations)


def lines_in(layout: Layout, x: ArrayLike, y: ArrayLike, duration_ms: ArrayLike) -> Indices:
    xs, ys, durations = as_floats("x", x), as_floats("y", y), as_floats("duration_ms", duration_ms)
    if xs.ndim != 1 or not xs.shape == ys.shape == durations.shape:
        raise InputError("x, y and durations must be flat arrays of one length.")
    origin, end = layout.left.min(), layout.right.max()
    edges = np.array([layout.left, layout.right])
    if layout.direction == "rtl":
        origin, end, edges = end, origin, edges[::-1]
    width = (end - origin) or 1.0
    starts, ends = np.ascontiguousarray((edges - origin) / width)
    text = _Text(starts, ends, layout.middle_y / layout.spacing)
    along, height = (xs - origin) / width, ys / layout.spacing
    near = (
        (np.abs(along - 0.5) < 100)
        & (height > text.y.min() - MAX_DRIFT)
        & (height < text.y.max() + MAX_DRIFT)
    )
    model = filter_for(along[near], Drift())
    known_ms = np.nan_to_num(durations[near], nan=200).clip(1)
    lines = np.full(len(xs), STRAY)
    lines[near] = _search(along[near], height[near], known_ms, text, model, Habits())
    return lines


@kernel
def _search(x: Floats, y: Floats, duration_ms: Floats, text: _Text, model: Filter, habits: Habits) -> Indices:
    parents, choices = np.zeros((len(x), BEAM), np.int8), np.zeros((len(x), BEAM), np.int32)
    size = len(model.prior)
    paths = _Paths(
        np.zeros(1),
        np.zeros(1, np.int64),
        np.full(1, STRAY),
        np.zeros(1),
        np.full(1, STRAY),
        np.zeros((1, size)),
        model.prior.copy().reshape((1, size, size)),
    )
    for i in range(len(x)):
        score, parent, choice = _best_steps(
            paths, x[i], y[i], duration_ms[i], model.weights[i], text, model, habits
        )
        paths = _advance(paths, score, parent, choice, x[i], y[i], model.weights[i], text, model)
        for row in range(len(score)):
            parents[i, row], choices[i, row] = parent[row], choice[row]
    row = int(np.argmax(paths.score + np.log(habits.finish_odds) * (paths.furthest == len(text.y) - 1)))
    lines = np.empty(len(x), np.int64)
    for i in range(len(x) - 1, -1, -1):
        lines[i], row = choices[i, row], parents[i, row]
    return lines


@kernel
def _best_steps(
    paths: _Paths,
    x: float,
    y: float,
    duration_ms: float,
    weights: Floats,
    text: _Text,
    model: Filter,
    habits: Habits,
) -> tuple[Floats, Indices, Indices]:
    """The best ways to extend the paths by one fixation: their scores, paths and chosen lines."""
    options = np.append(np.flatnonzero(np.abs(y - text.y) < MAX_DRIFT), STRAY)
    scores = np.empty((len(paths.score), len(options)))
    decayed = weights * model.line_decay
    line_variance = predict(weights, model.line_noise, weights, model.drift)[1] - model.drift.scatter**2
    for row, line in enumerate(paths.line):
        wander(paths.mean[row], paths.covariance[row], model.drift)
        staying = predict(paths.mean[row], paths.covariance[row], weights, model.drift)
        moving = predict(paths.mean[row], paths.covariance[row], decayed, model.drift)
        moving = moving[0], moving[1] + line_variance
        down, up = _sweep_chances(line, paths.x[row], x, text, habits)
        stray = habits.stray_again if paths.choice[row] == STRAY else habits.stray
        stray = min(0.6, stray * (0.75 + (habits.brief_ms / duration_ms) ** 2))
        for column, option in enumerate(options):
            if option == STRAY:
                miss = (y - text.y[max(line, 0)] - staying[0]) / habits.stray_spread
                gain = np.log(stray / (np.pi * habits.stray_spread * (1 + miss * miss)))
            else:
                expected, variance = staying if line in (option, STRAY) else moving
                outside = max(text.start[option] - x, x - text.end[option], 0.0) / habits.overshoot
                chance = _move_chance(line, option, paths.furthest[row], down, up, habits)
                gain = np.log((1 - stray) * chance / (1 + outside * outside))
                gain += log_density(y - text.y[option] - expected, variance, model.drift)
            scores[row, column] = paths.score[row] + gain
    return _prune(scores, options, paths.line, len(text.y))


@kernel
def _prune(
    scores: Floats, options: Indices, lines: Indices, line_count: int
) -> tuple[Floats, Indices, Indices]:
    """Each line keeps only its best few, so that variants of one path never crowd out its rivals."""
    flat = scores.ravel()
    contenders = np.flatnonzero(flat >= flat.max() - BEAM_DEPTH)
    taken = np.zeros((2, line_count), np.int64)
    kept, count = np.empty(BEAM, np.int64), 0
    for step in contenders[np.argsort(-flat[contenders])]:
        option = options[step % len(options)]
        group = (1, lines[step // len(options)]) if option == STRAY else (0, option)
        if taken[group] < BEAM_PER_LINE and count < BEAM:
            taken[group] += 1
            kept[count] = step
            count += 1
    kept = kept[:count]
    return flat[kept], kept // len(options), options[kept % len(options)]


@kernel
def _advance(
    old: _Paths,
    score: Floats,
    parent: Indices,
    choice: Indices,
    x: float,
    y: float,
    weights: Floats,
    text: _Text,
    model: Filter,
) -> _Paths:
    paths = _Paths(
        score,
        choice,
        old.line[parent],
        old.x[parent],
        old.furthest[parent],
        old.mean[parent],
        old.covariance[parent],
    )
    for row, line in enumerate(choice):
        if line == STRAY:
            continue
        if paths.line[row] not in (line, STRAY):
            change_line(paths.mean[row], paths.covariance[row], model)
        observe(paths.mean[row], paths.covariance[row], weights, y - text.y[line], model.drift)
        paths.line[row], paths.x[row], paths.furthest[row] = line, x, max(paths.furthest[row], line)
    return paths


@kernel
def _sweep_chances(line: int, from_x: float, to_x: float, text: _Text, habits: Habits) -> tuple[float, float]:
    """The chances of going down a line and up a line, given the horizontal move."""
    down = up = 0.0
    if 0 <= line < len(text.y) - 1:
        length = max(text.end[line] - text.start[line], 0.3)
        back = (from_x - text.start[line] - (to_x - text.start[line + 1])) / length
        if to_x < text.end[line] + habits.overshoot < text.start[line + 1]:
            back = 0.0  # the next line is in another column
        down = habits.next_line + 0.97 / (1 + np.exp((habits.sweep_share - back) / habits.sweep_softness))
    if line > 0:  # a long jump forward is often a look back at the end of the line above
        up = habits.previous_line + 0.5 / (1 + np.exp((0.6 - to_x + from_x) / habits.sweep_softness))
    return down, up


@kernel
def _move_chance(source: int, target: int, furthest: int, down: float, up: float, habits: Habits) -> float:
    if source == STRAY:
        return 1.0 if target == 0 else habits.late_start
    if target == source:
        return max(1 - down - up, 0.01)
    chance = (
        down if target == source + 1 else up if target == source - 1 else habits.far_line * (1 + 10 * down)
    )
    return max(chance, habits.resume) if target == furthest else chance
