"""From samples to fixations, saccades and blinks, sample by sample."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Indices, Texts, usual_step
from analytics.errors import InputError
from analytics.gaze import adaptive, classic
from analytics.gaze.blinks import mark_losses
from analytics.gaze.labels import BLINK, FIXATION, NAMES, OTHER, SACCADE, Labels
from analytics.gaze.parameters import Thresholds
from analytics.gaze.trace import Trace, cover

# A dropout this short interrupts no event.
MAX_BRIDGE_MS = 9.0
# A fixation goes on across a longer one, if the eye is found where it was.
MAX_DROPOUT_MS = 75.0
MAX_DROPOUT_SHIFT_DEG = 0.7
NOMINAL_NOISE_DEG_S = 4.0

MIN_SAMPLES_TO_CHECK = 20
MAX_BACKWARD_SHARE = 0.1
SHORTEST_STEP_MS, LONGEST_STEP_MS = 0.11, 400  # 10 Hz in seconds, and 2,500 Hz in microseconds
BURST_SAMPLES = 16  # Samples that are stamped on arrival, or come from two cameras, bunch together
FULL_TURN_DEG = 360


def label_samples(
    t_ms: ArrayLike,
    x_deg: ArrayLike,
    y_deg: ArrayLike,
    detector: str = "adaptive",
    thresholds: Thresholds | None = None,
) -> Texts:
    """Per sample "fixation", "saccade", "blink" or "other". NaN is a lost sample.

    `detector` is "adaptive", "ivt" or "idt". "other" is the wobble after a saccade, a pause too short to
    be a fixation, and a loss of signal that is no blink.
    """
    trace = Trace.of(t_ms, x_deg, y_deg)
    if len(trace.t_ms) >= MIN_SAMPLES_TO_CHECK:
        _check_units(trace)
    return NAMES.take(detect(trace, detector, thresholds or Thresholds()))


def _check_units(trace: Trace) -> None:
    """Each of these would give labels that look sound and are not. A clock may restart now and then."""
    samples, backward = len(trace.t_ms), np.count_nonzero(trace.t_ms[1:] < trace.t_ms[:-1])
    if backward > MAX_BACKWARD_SHARE * samples:
        raise InputError(f"Time runs backward after {backward:,} of {samples:,} samples. Sort them by time.")
    across_bursts_ms = usual_step(trace.t_ms[::BURST_SAMPLES]) / BURST_SAMPLES
    if not any(SHORTEST_STEP_MS < step_ms < LONGEST_STEP_MS for step_ms in (trace.step_ms, across_bursts_ms)):
        raise InputError(
            f"The usual step between times is {trace.step_ms:.3g}, which fits no eye tracker. "
            "Give times in milliseconds."
        )
    if np.count_nonzero((np.abs(trace.x) > FULL_TURN_DEG) & ~trace.lost) > np.count_nonzero(~trace.lost) / 2:
        raise InputError(
            f"Most x values are beyond {FULL_TURN_DEG}. Give degrees of visual angle, not pixels."
        )


def detect(trace: Trace, detector: str, thresholds: Thresholds) -> Labels:
    lost, trace = trace.lost, trace.bridged(MAX_BRIDGE_MS)
    match detector:
        case "adaptive":
            labels = adaptive.by_noise(trace, adaptive.Rules(peak_noises=float(thresholds.peak_noises)))
        case "ivt":
            labels = classic.by_velocity(trace, thresholds.ivt_deg_s)
        case "idt":
            labels = classic.by_dispersion(trace, float(thresholds.idt_deg), float(thresholds.idt_window_ms))
        case _:
            raise InputError(f'There is no detector "{detector}": choose "adaptive", "ivt" or "idt".')
    mark_losses(trace, labels)
    first, last = fixation_runs(trace, labels)
    brief = trace.end_ms[last] - trace.t_ms[first] < thresholds.min_fixation_ms
    labels[cover(len(labels), first[brief], last[brief])] = OTHER
    labels[lost & (labels != BLINK)] = OTHER
    return labels


def fixation_runs(trace: Trace, labels: Labels) -> tuple[Indices, Indices]:
    """The first and last sample of each fixation, which may hold short dropouts."""
    first, last = trace.runs(labels == FIXATION)
    if not len(first):
        return first, last
    before, after = last[:-1], first[1:]
    between = np.column_stack([before, after]).ravel()
    is_missing, is_moving = (
        np.logical_or.reduceat(mask, between)[::2]
        for mask in (~trace.linked, (labels == SACCADE) | (labels == BLINK))
    )
    pause_ms = trace.t_ms[after] - trace.end_ms[before]
    joined = (
        is_missing
        & ~is_moving
        & (pause_ms >= 0)
        & (pause_ms <= MAX_DROPOUT_MS)
        & (
            np.hypot(trace.x[after] - trace.x[before], trace.y[after] - trace.y[before])
            <= MAX_DROPOUT_SHIFT_DEG
        )
    )
    return first[np.append(True, ~joined)], last[np.append(~joined, True)]


def saccade_runs(trace: Trace, labels: Labels) -> tuple[Indices, Indices]:
    """The first and last sample of each saccade, which may hold short dropouts."""
    first, last = trace.runs(trace.lost & (labels == OTHER))
    in_saccade = np.append(labels == SACCADE, False)
    short = trace.end_ms[last] - trace.t_ms[first] <= MAX_BRIDGE_MS
    inside = short & in_saccade[first - 1] & in_saccade[last + 1]
    return trace.runs(in_saccade[:-1] | cover(len(labels), first[inside], last[inside]))


def scaled_by_noise(trace: Trace) -> Trace:
    """A trace of unknown scale, stretched so that limits in degrees become multiples of its noise."""
    speed = trace.speed(adaptive.HALF_WINDOWS_MS[-1])
    scale = NOMINAL_NOISE_DEG_S / (adaptive.typical(speed[speed > 0]) or 1.0)
    return replace(trace, x=trace.x * scale, y=trace.y * scale)
