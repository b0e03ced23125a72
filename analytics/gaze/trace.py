"""A gaze trace made fit for differentiation, whatever its rate, gaps and jitter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analytics.errors import InputError
from analytics.jit import kernel

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]

# A step this much longer than the usual one means that samples are missing.
GAP_STEPS = 2.5
SHORTEST_GAP_MS = 20.0
MAX_FIT_SAMPLES = 24  # a wide window at a high rate is thinned to this many


@dataclass(frozen=True)
class Trace:
    t_ms: Floats
    x: Floats
    y: Floats
    step_ms: float
    lost: Mask
    adjoins_next: Mask  # False before a gap in the clock, and at the end

    @classmethod
    def of(cls, t_ms: ArrayLike, x: ArrayLike, y: ArrayLike) -> Self:
        times, xs, ys = (np.array(values, dtype=float) for values in (t_ms, x, y))
        if times.ndim != 1 or not times.shape == xs.shape == ys.shape:
            raise InputError("Times, x and y must be flat arrays of one length.")
        if not np.isfinite(times).all():
            raise InputError("Every sample needs a time; only x and y may be missing.")
        _spread_repeats(times)
        steps = np.diff(times, append=times[-1:])
        step_ms = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
        adjoins_next = (steps > 0) & (steps <= max(GAP_STEPS * step_ms, SHORTEST_GAP_MS))
        return cls(times, xs, ys, step_ms, ~(np.isfinite(xs) & np.isfinite(ys)), adjoins_next)

    @cached_property
    def end_ms(self) -> Floats:
        """A sample lasts until the next one, or for one usual step where none follows."""
        return np.where(self.adjoins_next, np.roll(self.t_ms, -1), self.t_ms + self.step_ms)

    @cached_property
    def linked(self) -> Mask:
        """Whether the eye was seen on both this sample and one that follows directly."""
        return self.adjoins_next & ~self.lost & ~np.roll(self.lost, -1)

    def runs(self, mask: Mask) -> tuple[Indices, Indices]:
        """The first and last sample of each stretch of `mask`. No stretch crosses a gap."""
        continues = mask & np.roll(mask, -1) & self.adjoins_next
        return np.flatnonzero(mask & ~np.roll(continues, 1)), np.flatnonzero(mask & ~continues)

    def bridged(self, max_ms: float) -> Self:
        """With straight lines drawn through dropouts no longer than `max_ms`."""
        first, last = self.runs(self.lost)
        short = (
            (self.end_ms[last] - self.t_ms[first] <= max_ms)
            & self.adjoins_next[first - 1]
            & self.adjoins_next[last]
        )
        filled = cover(len(self.lost), first[short], last[short])
        if not filled.any():
            return self
        x, y = self.x.copy(), self.y.copy()
        for values in x, y:
            values[filled] = np.interp(np.flatnonzero(filled), np.flatnonzero(~self.lost), values[~self.lost])
        return replace(self, x=x, y=y, lost=self.lost & ~filled)

    def velocity(self, half_window_ms: float) -> tuple[Floats, Floats]:
        """Units a second: the slope of a line through the nearby samples, or NaN if there are none."""
        return _slopes(self.t_ms, self.x, self.y, self.linked, half_window_ms)


def cover(length: int, first: Indices, last: Indices) -> Mask:
    """The inverse of `Trace.runs`."""
    edges = np.bincount(first, minlength=length + 1) - np.bincount(last + 1, minlength=length + 1)
    return np.cumsum(edges[:-1]) > 0


@kernel
def _spread_repeats(t_ms: Floats) -> None:
    """A 2000 Hz tracker with a millisecond clock writes each time twice."""
    first, tick_ms = 0, 1.0
    for after in range(1, len(t_ms) + 1):
        if after < len(t_ms) and t_ms[after] == t_ms[first]:
            continue
        if after < len(t_ms) and 0 < t_ms[after] - t_ms[first] <= SHORTEST_GAP_MS:
            tick_ms = t_ms[after] - t_ms[first]
        for i in range(first + 1, after):
            t_ms[i] += tick_ms * (i - first) / (after - first)
        first = after


@kernel
def _slopes(t_ms: Floats, x: Floats, y: Floats, linked: Mask, half_window_ms: float) -> tuple[Floats, Floats]:
    vx, vy = np.full(len(t_ms), np.nan), np.full(len(t_ms), np.nan)
    first = last = 0
    for i in range(len(t_ms)):
        if not linked[i - 1]:
            first = last = i
        while t_ms[i] - t_ms[first] > half_window_ms:
            first += 1
        while linked[last] and (last <= i or t_ms[last + 1] - t_ms[i] <= half_window_ms):
            last += 1
        low = first - 1 if first == last and linked[i - 1] else first
        if low == last:
            continue
        vx[i], vy[i] = _fit(t_ms, x, y, low, last)
    return vx, vy


@kernel
def _fit(t_ms: Floats, x: Floats, y: Floats, first: int, last: int) -> tuple[float, float]:
    count, sum_t, sum_x, sum_y, sum_tt, sum_tx, sum_ty = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for j in range(first, last + 1, 1 + (last - first) // MAX_FIT_SAMPLES):
        dt, dx, dy = t_ms[j] - t_ms[first], x[j] - x[first], y[j] - y[first]
        count += 1
        sum_t += dt
        sum_x += dx
        sum_y += dy
        sum_tt += dt * dt
        sum_tx += dt * dx
        sum_ty += dt * dy
    per_second = 1000 / max(count * sum_tt - sum_t * sum_t, 1e-12)
    return per_second * (count * sum_tx - sum_t * sum_x), per_second * (count * sum_ty - sum_t * sum_y)
