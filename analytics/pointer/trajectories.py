"""Pointer paths on a common clock and screen, and the measures of their shape."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import as_floats
from analytics.errors import InputError

if TYPE_CHECKING:
    from analytics.visit import Visit

POINTS = 101
REST_MS = 100  # a longer wait for the next sample is a rest: browsers report only movement
STILL = 1e-4  # of the screen, in one step

PATH_FEATURES = {
    "duration": "Duration (log)",
    "length": "Path length (log)",
    "straightness": "Straightness",
    "deviation": "Largest deviation from the straight line",
    "area": "Area between the path and the straight line",
    "x_flips": "Turns between left and right",
    "y_flips": "Turns between up and down",
    "start": "Share of the time before the first move",
    "rest": "Share of the time at rest",
    "peak_time": "Time of the fastest move",
}


def resample(t_ms: ArrayLike, x: ArrayLike, y: ArrayLike, screen: ArrayLike = (1, 1)) -> np.ndarray:
    """(101, 3): seconds from the start, and x and y in screen widths and heights, at even steps of time."""
    columns = [as_floats("t_ms", t_ms), as_floats("x", x), as_floats("y", y)]
    if any(column.shape != (columns[0].size,) for column in columns):
        raise InputError("A trajectory's times, x and y must be equally many.")
    samples = np.column_stack(columns)
    size = np.asarray(screen, float)
    if size.shape[-1:] != (2,) or not (size > 0).all():
        raise InputError("A screen's width and height must be above zero.")
    samples[:, 1:] /= size
    samples = samples[np.isfinite(samples).all(axis=1)]
    samples = samples[np.argsort(samples[:, 0], kind="stable")]
    if len(samples) < 2 or samples[0, 0] == samples[-1, 0]:
        raise InputError("A trajectory needs positions at two different times or more.")
    times, xs, ys = samples.T
    grid = np.linspace(times[0], times[-1], POINTS)
    return np.column_stack([(grid - grid[0]) / 1000, np.interp(grid, times, xs), np.interp(grid, times, ys)])


def visit_trajectory(visit: "Visit") -> np.ndarray | None:
    """The pointer's path over the window while the page was showing. None if it never moved."""
    from analytics.visit.wire import Table

    viewports, (t_ms, x, y) = visit.tables[Table.VIEWPORT], visit.pointer.T
    if not len(viewports) or not len(visit.visible) or t_ms.size < 2:
        return None
    current = np.maximum(np.searchsorted(viewports[:, 0], t_ms, side="right") - 1, 0)
    points = np.column_stack([x, y]) / np.maximum(viewports[current, 1:3], 1)
    shown_until = np.cumsum(np.diff(visit.visible))
    shown = np.column_stack([np.r_[0, shown_until[:-1]], shown_until])
    clock_ms = np.interp(t_ms, visit.visible.ravel(), shown.ravel())
    if clock_ms[0] == clock_ms[-1]:
        return None
    rests = np.flatnonzero(np.diff(clock_ms) > REST_MS)
    clock_ms = np.r_[clock_ms, clock_ms[rests + 1] - REST_MS]
    return resample(clock_ms, *np.vstack([points, points[rests]]).T)


def mirrored(trajectories: np.ndarray) -> np.ndarray:
    """Each path with x counted from its start, and flipped if need be so that it ends to the right."""
    result = trajectories.copy()
    result[:, :, 1] -= trajectories[:, :1, 1]
    result[:, :, 1] *= np.where(result[:, -1:, 1] < 0, -1, 1)
    return result


def path_features(trajectories: np.ndarray) -> np.ndarray:
    """(trajectories, PATH_FEATURES). None of them changes when a path is shifted or mirrored."""
    points = trajectories[:, :, 1:] - trajectories[:, :1, 1:]
    steps = np.diff(points, axis=1)
    step_lengths = np.linalg.norm(steps, axis=2)
    length, reach = step_lengths.sum(axis=1), np.linalg.norm(points[:, -1], axis=1)
    heading = points[:, -1:] / np.maximum(reach, STILL)[:, None, None]
    along = (points * heading).sum(axis=2)
    across = points[:, :, 0] * heading[:, :, 1] - points[:, :, 1] * heading[:, :, 0]
    moving = step_lengths > STILL
    features = {
        "duration": np.log(np.maximum(trajectories[:, -1, 0] - trajectories[:, 0, 0], 1e-3)),
        "length": np.log(np.maximum(length, STILL)),
        "straightness": reach / np.maximum(length, STILL),
        "deviation": np.abs(across).max(axis=1),
        "area": np.abs(np.trapezoid(across, along)),
        "x_flips": _flips(steps[:, :, 0]),
        "y_flips": _flips(steps[:, :, 1]),
        "start": moving.argmax(axis=1) / moving.shape[1],
        "rest": 1 - moving.mean(axis=1),
        "peak_time": step_lengths.argmax(axis=1) / moving.shape[1],
    }
    return np.column_stack([features[name] for name in PATH_FEATURES])


def _flips(steps: np.ndarray) -> np.ndarray:
    signs = np.sign(steps) * (np.abs(steps) > STILL)
    last_move = np.maximum.accumulate(np.arange(signs.shape[1]) * (signs != 0), axis=1)
    directions = np.take_along_axis(signs, last_move, axis=1)
    return (directions[:, 1:] * directions[:, :-1] < 0).sum(axis=1)
