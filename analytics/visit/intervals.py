"""Sets of time, as (n, 2) arrays of start and end in ms, sorted and apart."""

import numpy as np

from analytics.visit.wire import Rows


def union(starts: Rows, ends: Rows) -> Rows:
    order = np.flatnonzero(ends > starts)
    order = order[np.argsort(starts[order], kind="stable")]
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    opens = np.ones(len(order), bool)
    opens[1:] = starts[1:] > reach[:-1]
    return np.column_stack([starts[opens], reach[np.roll(opens, -1)]]).astype(np.int64)


def intersection(first: Rows, second: Rows) -> Rows:
    edges = np.union1d(first, second)
    starts, ends = edges[:-1], edges[1:]
    kept = contains(first, starts) & contains(second, starts)
    return union(starts[kept], ends[kept])


def contains(intervals: Rows, t_ms: Rows) -> np.ndarray:
    return np.searchsorted(intervals.ravel(), t_ms, side="right") % 2 == 1
