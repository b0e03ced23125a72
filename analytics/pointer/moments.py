"""Cuts a visit's visible time into short moments, and says what the pointer and the page did in each."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.visit import Visit
from analytics.visit.wire import (
    CLICK,
    MAX_FRAMES,
    MAX_VISIT_BATCHES,
    POINTER_GONE,
    VIEWPORT_FRAME,
    Rows,
    Table,
)

MOMENT_MS = 50


class Moments(NamedTuple):
    start_ms: Rows
    end_ms: Rows
    opens: Mask  # the first moment after hidden or unknown time
    x: Floats  # where the pointer last was; NaN until it has been seen since the page came into view
    y: Floats
    present: Mask  # the pointer has not left or been lifted
    touching: Mask
    moved: Mask  # the pointer moved, arrived or clicked
    step_px: Floats
    scroll_px: Floats  # downward or rightward if positive

    @property
    def seconds(self) -> Floats:
        return (self.end_ms - self.start_ms) / 1000

    @property
    def last_ms(self) -> Floats:
        """When each moment's page is looked at."""
        return self.end_ms.astype(np.float64) - 1

    def since_ms(self, happened: Mask) -> Floats:
        """How long ago this last happened; infinite if it has not since the page came into view."""
        last = latest(happened | self.opens)
        return np.where(happened[last], self.start_ms - self.start_ms[last], np.inf)


def latest(flags: Mask) -> Rows:
    """For each place, the index of the last flag up to it, or 0."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def changes(values: np.ndarray) -> Mask:
    """Where each run of equal values begins."""
    flags = np.ones(len(values), bool)
    flags[1:] = values[1:] != values[:-1]
    return flags


def cut_into_moments(visit: Visit) -> Moments:
    spans = visit.visible
    if len(spans) > MAX_VISIT_BATCHES:  # no reader switches tabs this often
        spans = spans[np.sort(np.argsort(spans[:, 0] - spans[:, 1])[:MAX_VISIT_BATCHES])]
    counts = -((spans[:, 0] - spans[:, 1]) // MOMENT_MS)
    span_start, span_end = np.repeat(spans, counts, axis=0).T
    opens = changes(span_start)
    start_ms = span_start + MOMENT_MS * (np.arange(len(opens)) - latest(opens))
    end_ms = np.minimum(start_ms + MOMENT_MS, span_end)

    sample = np.searchsorted(visit.pointer[:, 0], end_ms)
    sample_ms, x, y = (np.append(np.nan, column)[sample] for column in visit.pointer.T)
    seen = sample_ms >= span_start
    x[~seen] = y[~seen] = np.nan
    actions = visit.tables[Table.ACTIONS]
    present = seen & (sample_ms > _last_before(actions[actions[:, 1] == POINTER_GONE, 0], end_ms))
    touching = sample_ms == _last_before(visit.tables[Table.TOUCH][:, 0], end_ms)

    follows = np.roll(present, 1) & ~opens
    step_px = np.where(follows, np.sqrt((x - np.roll(x, 1)) ** 2 + (y - np.roll(y, 1)) ** 2), 0)
    clicked = _last_before(actions[actions[:, 1] == CLICK, 0], end_ms) >= start_ms
    moved = (step_px > 0) | ((sample_ms >= start_ms) & ~follows) | clicked

    scroll_ms, shift_px = _scroll_shifts(visit)
    travelled = np.append(0, np.cumsum(shift_px))
    scroll_px = (
        travelled[np.searchsorted(scroll_ms, end_ms)] - travelled[np.searchsorted(scroll_ms, start_ms)]
    )
    scroll_px[opens] = 0  # where the page stood, not a movement
    return Moments(start_ms, end_ms, opens, x, y, present, touching, moved, step_px, scroll_px)


def _last_before(times_ms: Rows, ends_ms: Rows) -> Floats:
    if not len(times_ms):
        return np.full(len(ends_ms), -np.inf)
    return np.append(-np.inf, times_ms)[np.searchsorted(times_ms, ends_ms)]


def _scroll_shifts(visit: Visit) -> tuple[Rows, Floats]:
    """When a scroller moved, and how far along its main axis. Sticky frames move without being scrolled."""
    frames, scroll = visit.tables[Table.FRAMES], visit.tables[Table.SCROLL]
    scrolls = np.ones(MAX_FRAMES, bool)
    scrolls[frames[frames[:, 5] < 0, 1]] = scrolls[VIEWPORT_FRAME] = False
    scroll = scroll[scrolls[scroll[:, 1]]]

    by_frame = np.argsort(scroll[:, 1], kind="stable")
    offsets = scroll[by_frame, 2:].astype(np.float64)
    before = np.where(changes(scroll[by_frame, 1])[:, None], 0, np.roll(offsets, 1, axis=0))
    across, down = (offsets - before).T
    shifts = np.empty(len(scroll))
    shifts[by_frame] = np.where(np.abs(down) >= np.abs(across), down, across)
    return np.ascontiguousarray(scroll[:, 0], np.int64), shifts
