"""Blinks: lost samples, with the false movement that the lid causes as it closes and opens."""

import numpy as np

from analytics.arrays import Floats, Indices, Mask
from analytics.gaze.adaptive import typical
from analytics.gaze.labels import BLINK, OTHER, Labels
from analytics.gaze.trace import Trace, cover
from analytics.jit import kernel

MIN_CLOSED_MS, MAX_CLOSED_MS = 10.0, 700.0
MIN_BLINK_MS = 50.0
LID_HALF_WINDOW_MS = 15.0
LID_DEG_S, LID_NOISES = 12.0, 3.0
MAX_LID_MS = 300.0
CALM_MS = 12.0


def mark_losses(trace: Trace, labels: Labels) -> None:
    """Label blinks in place. A loss too short or too long to be one is "other"."""
    if not trace.lost.any():
        return
    labels[trace.lost] = OTHER
    first, last = trace.runs(trace.lost)
    end_ms = trace.end_ms
    closed = (last > first) & (end_ms[last] - trace.t_ms[first] >= MIN_CLOSED_MS)
    if not closed.any():
        return
    speed = trace.speed(LID_HALF_WINDOW_MS)
    moving = speed > LID_NOISES * typical(speed, at_least=LID_DEG_S / LID_NOISES)
    edges = (
        _lid_edges(trace.t_ms, moving, trace.adjoins_next, *side)
        for side in ((first[closed], -1), (last[closed], 1))
    )
    first, last = trace.runs(cover(len(labels), *edges))
    lost_so_far_ms = np.append(0, np.cumsum((end_ms - trace.t_ms) * trace.lost))
    is_blink = (end_ms[last] - trace.t_ms[first] >= MIN_BLINK_MS) & (
        lost_so_far_ms[last + 1] - lost_so_far_ms[first] <= MAX_CLOSED_MS
    )
    labels[cover(len(labels), first, last)] = OTHER
    labels[cover(len(labels), first[is_blink], last[is_blink])] = BLINK


@kernel
def _lid_edges(t_ms: Floats, moving: Mask, adjoins_next: Mask, starts: Indices, step: int) -> Indices:
    """From each start, walk in the direction of `step` until the signal is calm."""
    edges = starts.copy()
    for n, start in enumerate(starts):
        i = start
        while adjoins_next[min(i, i + step)] and abs(t_ms[i] - t_ms[edges[n]]) <= CALM_MS:
            i += step
            if abs(t_ms[i] - t_ms[start]) > MAX_LID_MS:
                break
            if moving[i]:
                edges[n] = i
    return edges
