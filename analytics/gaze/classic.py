"""I-VT and I-DT (Salvucci and Goldberg 2000), with windows in time and no window across missing data."""

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.gaze.labels import FIXATION, OTHER, SACCADE, Labels
from analytics.gaze.trace import Trace
from analytics.jit import kernel

VELOCITY_HALF_WINDOW_MS = 5.5


def by_velocity(trace: Trace, threshold_deg_s: float) -> Labels:
    speed = trace.speed(VELOCITY_HALF_WINDOW_MS)
    labels = np.select([speed > threshold_deg_s, speed <= threshold_deg_s], [SACCADE, FIXATION], OTHER)
    return labels.astype(np.int8)


def by_dispersion(trace: Trace, threshold_deg: float, min_fixation_ms: float) -> Labels:
    return _grow_windows(
        trace.t_ms, trace.end_ms, trace.x, trace.y, trace.linked, threshold_deg, min_fixation_ms
    )


@kernel
def _grow_windows(
    t_ms: Floats, end_ms: Floats, x: Floats, y: Floats, linked: Mask, threshold_deg: float, min_ms: float
) -> Labels:
    labels = np.full(len(t_ms), SACCADE, np.int8)
    first = 0
    while first < len(t_ms):
        last = first
        left = right = x[first]
        top = bottom = y[first]
        while linked[last]:
            left, right = min(left, x[last + 1]), max(right, x[last + 1])
            top, bottom = min(top, y[last + 1]), max(bottom, y[last + 1])
            if right - left + bottom - top > threshold_deg:
                break
            last += 1
        if end_ms[last] - t_ms[first] >= min_ms:
            # The step that breaks a window is the saccade, which keeps two fixations apart at any rate.
            labels[first : last if linked[last] else last + 1] = FIXATION
            first = last + 1
        elif not linked[last] and not linked[first - 1]:
            labels[first : last + 1] = OTHER  # a scrap of still data between two gaps
            first = last + 1
        else:
            first += 1
    return labels
