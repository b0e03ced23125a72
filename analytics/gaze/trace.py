"""A gaze trace made fit for differentiation, whatever its rate, gaps and jitter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Indices, Mask, as_floats, usual_step
from analytics.errors import InputError
from analytics.jit import kernel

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
        times, xs, ys = as_floats("t_ms", t_ms), as_floats("x", x), as_floats("y", y)
        if times.ndim != 1 or not times.shape == xs.shape == ys.shape:
            raise InputError("Times, x and y must be flat arrays of one length.")
        if not np.isfinite(times).all():
            raise InputError("Every sample needs a time; only x and y may be missing.")
        _spread_repeats(times)
        steps, step_ms = _next(times) - times, usual_step(times)
        steps[-1:] = 0
        adjoins_next = (steps > 0) & (steps <= max(GAP_STEPS * step_ms, SHORTEST_GAP_MS))
        return cls(times, xs, ys, step_ms, ~(np.isfinite(xs) & np.isfinite(ys)), adjoins_next)

    @cached_property
    def end_ms(self) -> Floats:
        """A sample lasts until the next one, or for one usual step where none follows."""
        return np.where(self.adjoins_next, _next(self.t_ms), self.t_ms + self.step_ms)

    @cached_property
    def linked(self) -> Mask:
        """Whether the eye was seen on both this sample and one that follows directly."""
        return self.adjoins_next & ~self.lost & ~_next(self.lost)

    def runs(self, mask: Mask) -> tuple[Indices, Indices]:
        """The first and last sample of each stretch of `mask`. No stretch crosses a gap."""
        breaks, starts = ~(mask & _next(mask) & self.adjoins_next), mask.copy()
        starts[1:] &= breaks[:-1]
        return starts.nonzero()[0], (mask & breaks).nonzero()[0]

    def bridged(self, max_ms: float) -> Self:
        """With straight lines drawn through dropouts no longer than `max_ms`."""
        if not self.lost.any():
            return self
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

    def velocity(self, half_window_ms: float) -> Floats:
        """x, y and speed in units a second: the slope of a line through the nearby samples, or NaN."""
        return self._slopes(half_window_ms, rows=3)

    def speed(self, half_window_ms: float) -> Floats:
        return self._slopes(half_window_ms, rows=1)[0]

    def _slopes(self, half_window_ms: float, rows: int) -> Floats:
        slopes = np.full((rows, len(self.t_ms)), np.nan)
        _fit_slopes(self.t_ms, self.x, self.y, self.linked, half_window_ms, slopes)
        return slopes


def _next(values: np.ndarray) -> np.ndarray:
    """As `np.roll(values, -1)`, which costs more than the rest of the work on a short trace."""
    return np.concatenate((values[1:], values[:1]))


def cover(length: int, first: Indices, last: Indices) -> Mask:
    """The inverse of `Trace.runs`."""
    mask = np.zeros(length, bool)
    for start, end in zip(first.tolist(), last.tolist(), strict=True):
        mask[start : end + 1] = True
    return mask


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
def _fit_slopes(
    t_ms: Floats, x: Floats, y: Floats, linked: Mask, half_window_ms: float, slopes: Floats
) -> None:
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
        count = sum_t = sum_x = sum_y = sum_tt = sum_tx = sum_ty = 0.0
        # Unsigned, since a signed index costs a test for counting from the end.
        j, stride = np.uintp(low), np.uintp(1 + (last - low) // MAX_FIT_SAMPLES)
        while j <= np.uintp(last):
            dt, dx, dy = t_ms[j] - t_ms[low], x[j] - x[low], y[j] - y[low]
            count, sum_t, sum_x, sum_y = count + 1, sum_t + dt, sum_x + dx, sum_y + dy
            sum_tt, sum_tx, sum_ty = sum_tt + dt * dt, sum_tx + dt * dx, sum_ty + dt * dy
            j += stride
        per_second = 1000 / max(count * sum_tt - sum_t * sum_t, 1e-12)
        vx, vy = per_second * (count * sum_tx - sum_t * sum_x), per_second * (count * sum_ty - sum_t * sum_y)
        slopes[-1, i] = np.sqrt(vx * vx + vy * vy)
        if len(slopes) > 1:
            slopes[0, i], slopes[1, i] = vx, vy
