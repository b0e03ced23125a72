"""Our own saccade detector, whose thresholds follow the noise of the moment.

Each burst of speed is traced back and forth along its main direction, so a saccade ends where the eye
stops advancing and not where it comes to rest. The wobble between the two is neither saccade nor fixation.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask, median
from analytics.gaze.labels import FIXATION, OTHER, SACCADE, Labels
from analytics.gaze.trace import Trace
from analytics.jit import kernel

# Velocity is taken over the shortest of these that brings its noise down to QUIET_DEG_S.
HALF_WINDOWS_MS = (5.5, 11.0, 22.0)
QUIET_DEG_S = 15.0
NOISE_HALF_WINDOW_MS = 100.0
NOISE_HALF_WINDOW_STEPS = 12
SETTLED_MS = 20.0


class Rules(NamedTuple):
    peak_noises: float = 5.0  # a saccade's peak speed, in multiples of the local median speed
    edge_noises: float = 2.0  # its speed at onset and offset
    min_peak_deg_s: float = 30.0
    min_edge_deg_s: float = 15.0
    curve_share: float = 0.2  # of peak speed, above which a saccade that bends is still under way
    min_amplitude_deg: float = 0.3
    max_fixation_deg_s: float = 50.0
    spike_share: float = 0.2  # of its amplitude, by which a saccade must leave the eye moved
    wobble_ms: float = 50.0
    calm_ms: float = 13.0  # this long below edge speed ends the wobble


def by_noise(trace: Trace, rules: Rules) -> Labels:
    for half_window_ms in HALF_WINDOWS_MS:
        vx, vy, speed = trace.velocity(half_window_ms)
        if typical(speed, at_least=QUIET_DEG_S) == QUIET_DEG_S:
            break
    noise_ms = max(NOISE_HALF_WINDOW_MS, NOISE_HALF_WINDOW_STEPS * trace.step_ms)
    noise = _local_median(trace.t_ms, speed, noise_ms, rules)
    labels = _find_saccades(trace.t_ms, trace.x, trace.y, vx, vy, speed, noise, trace.linked, rules)
    labels[np.isnan(speed)] = OTHER
    # Movement that lasts raises the local noise, and would hide in it.
    sustained = replace(trace, lost=labels != FIXATION).speed(2 * HALF_WINDOWS_MS[-1])
    usual = typical(sustained, at_least=rules.max_fixation_deg_s / rules.peak_noises)
    labels[sustained > rules.peak_noises * usual] = OTHER
    return labels


def typical(speed: Floats, at_least: float = 0.0) -> float:
    """The median of the known speeds, or `at_least` if that is more, which counting shows sooner."""
    known = np.isfinite(speed)
    if 2 * np.count_nonzero(speed <= at_least) > np.count_nonzero(known):
        return at_least
    return max(at_least, median(speed[known]))


@kernel
def _local_median(t_ms: Floats, speed: Floats, half_window_ms: float, rules: Rules) -> Floats:
    """A running median, refreshed four times in each half window.

    It is left at 0 where no saccade could start, and where it is too low to raise a threshold.
    """
    medians = np.zeros(len(t_ms))
    too_low = min(rules.min_peak_deg_s / rules.peak_noises, rules.min_edge_deg_s / rules.edge_noises)
    i = 0
    while i < len(t_ms):
        low = high = after = i
        is_needed = False
        while after < len(t_ms) and 0 <= t_ms[after] - t_ms[i] < 0.25 * half_window_ms:
            is_needed |= speed[after] > rules.min_peak_deg_s
            after += 1
        if is_needed:
            while low > 0 and 0 <= t_ms[i] - t_ms[low - 1] <= half_window_ms:
                low -= 1
            while high < len(t_ms) and 0 <= t_ms[high] - t_ms[i] <= 1.25 * half_window_ms:
                high += 1
            quiet = 0
            for value in speed[low:high]:
                quiet += value <= too_low
            if 2 * quiet <= high - low:
                medians[i:after] = np.nanmedian(speed[low:high])
        i = after
    return medians


@kernel
def _find_saccades(
    t_ms: Floats,
    x: Floats,
    y: Floats,
    vx: Floats,
    vy: Floats,
    speed: Floats,
    noise: Floats,
    linked: Mask,
    rules: Rules,
) -> Labels:
    labels = np.full(len(t_ms), FIXATION, np.int8)
    i = unclaimed = 0
    landed_ms, last_amplitude = -np.inf, 0.0
    while i < len(t_ms):
        fast = max(rules.min_peak_deg_s, rules.peak_noises * noise[i])
        if not speed[i] > fast:
            i += 1
            continue
        peak = burst_end = i
        while linked[burst_end] and speed[burst_end + 1] > fast:
            burst_end += 1
            if speed[burst_end] > speed[peak]:
                peak = burst_end
        edge = max(rules.min_edge_deg_s, rules.edge_noises * noise[peak])
        bending = max(fast, rules.curve_share * speed[peak])
        onset, offset = _extent(vx, vy, speed, linked, peak, unclaimed, edge, bending)
        landing = offset + 1 if linked[offset] else offset
        amplitude = np.hypot(x[landing] - x[onset], y[landing] - y[onset])
        if amplitude < rules.min_amplitude_deg:
            i = burst_end + 1
            continue
        if 0 <= t_ms[onset] - landed_ms < rules.wobble_ms and amplitude < last_amplitude / 2:
            labels[unclaimed : offset + 1] = OTHER
        elif _shift(t_ms, x, y, linked, onset, landing) < rules.spike_share * amplitude:
            labels[onset : offset + 1] = OTHER
            landed_ms, last_amplitude = t_ms[offset], np.inf  # the way back is no saccade either
        else:
            labels[onset : offset + 1] = SACCADE
            landed_ms, last_amplitude = t_ms[offset], amplitude
        settled = _wobble_end(t_ms, speed, linked, offset, edge, landed_ms + rules.wobble_ms, rules.calm_ms)
        labels[offset + 1 : settled + 1] = OTHER
        unclaimed, i = offset + 1, settled + 1
    return labels


@kernel
def _extent(
    vx: Floats, vy: Floats, speed: Floats, linked: Mask, peak: int, earliest: int, edge: float, bending: float
) -> tuple[int, int]:
    ux, uy = vx[peak] / speed[peak], vy[peak] / speed[peak]
    onset = offset = peak
    while onset > earliest and linked[onset - 1] and vx[onset - 1] * ux + vy[onset - 1] * uy > edge:
        onset -= 1
    while linked[offset] and (
        vx[offset + 1] * ux + vy[offset + 1] * uy > edge or bending < speed[offset + 1] < speed[offset]
    ):
        offset += 1
    return onset, offset


@kernel
def _shift(t_ms: Floats, x: Floats, y: Floats, linked: Mask, onset: int, landing: int) -> float:
    """How far the eye has moved for good."""
    before, after = onset, landing
    while linked[before - 1] and t_ms[onset] - t_ms[before - 1] <= SETTLED_MS:
        before -= 1
    while linked[after] and t_ms[after + 1] - t_ms[landing] <= 2 * SETTLED_MS:
        after += 1
    dx = np.nanmedian(x[landing : after + 1]) - np.nanmedian(x[before : onset + 1])
    return np.hypot(dx, np.nanmedian(y[landing : after + 1]) - np.nanmedian(y[before : onset + 1]))


@kernel
def _wobble_end(
    t_ms: Floats, speed: Floats, linked: Mask, offset: int, edge: float, latest_ms: float, calm_ms: float
) -> int:
    settled = i = offset
    while linked[i] and t_ms[i + 1] < latest_ms and t_ms[i + 1] - t_ms[settled] <= calm_ms:
        i += 1
        if speed[i] > edge:
            settled = i
    return settled
