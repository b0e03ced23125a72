"""How far a recording can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.gaze.events import Signal
from analytics.gaze.labels import FIXATION
from analytics.gaze.reading import Reading
from analytics.gaze.recording import PAUSE_MS, GazeRecording

LOW_RATE_HZ = 115.0
HIGH_LOSS = 0.2
POOR_PRECISION_DEG = 0.3
POOR_ACCURACY_DEG = 1.0
MANY_STRAYS = 0.15


@dataclass(frozen=True)
class Flag:
    code: str
    message: str


@dataclass(frozen=True)
class Quality:
    """None is unknown."""

    rate_hz: float | None
    loss: float | None  # share of the trials' time without a gaze position, blinks included
    precision_deg: float | None  # the median of the trials'
    accuracy_deg: float | None  # at the device's validation
    flags: tuple[Flag, ...]


def loss(signals: Sequence[Signal | None]) -> float | None:
    """Rows that the device left out count as lost too, unless it paused."""
    seen_ms = total_ms = 0.0
    for trace in (signal.trace for signal in signals if signal):
        steps = np.diff(trace.t_ms, append=np.inf)
        own_ms = trace.end_ms - trace.t_ms
        seen_ms += own_ms[~trace.lost].sum()
        total_ms += np.where(steps <= PAUSE_MS, np.maximum(steps, own_ms), own_ms).sum()
    return max(0.0, float(1 - seen_ms / total_ms)) if total_ms else None


def precision_deg(signal: Signal | None) -> float | None:
    """Root mean square of the distance from sample to sample within fixations."""
    if not signal or not signal.degrees or signal.labels is None:
        return None
    still = signal.labels == FIXATION
    within = (still & np.roll(still, -1) & signal.trace.linked)[:-1]
    steps = np.hypot(np.diff(signal.degrees.x), np.diff(signal.degrees.y))[within]
    return float(np.sqrt(np.mean(steps**2))) if len(steps) else None


def assess(recording: GazeRecording, readings: Sequence[Reading], detected: bool) -> Quality:
    signals = [reading.events.signal for reading in readings]
    rate, declared, accuracy = recording.rate_hz, recording.declared_rate_hz, recording.accuracy_deg
    lost = loss(signals)
    precisions = [value for value in map(precision_deg, signals) if value is not None]
    precision = float(np.median(precisions)) if precisions else None
    lossy = sum((loss([signal]) or 0) > HIGH_LOSS for signal in signals)
    empty = sum(not reading.events.fixations for reading in readings)
    lines = np.concatenate([[], *(reading.lines for reading in readings if reading.lines is not None)])

    flags = {}
    if rate and rate < LOW_RATE_HZ:
        flags["low_rate"] = (
            f"At {rate:.0f} Hz, saccade times and speeds are rough and small saccades are missed."
        )
    if rate and declared and abs(rate / declared - 1) > 0.1:
        flags["rate_mismatch"] = (
            f"The file declares {declared:.0f} Hz, but its timestamps run at {rate:.0f} Hz."
        )
    if lost and lost > HIGH_LOSS:
        flags["high_loss"] = f"The eye was lost {lost:.0%} of the time."
    elif lossy:
        flags["lossy_trials"] = (
            f"The eye was lost over {HIGH_LOSS:.0%} of the time in {lossy} of {len(signals)} trials."
        )
    if precision and precision > POOR_PRECISION_DEG:
        flags["poor_precision"] = f"Gaze jitters by {precision:.2f}° from sample to sample."
    if accuracy and accuracy > POOR_ACCURACY_DEG:
        flags["poor_accuracy"] = f"Gaze was {accuracy:.1f}° off at validation."
    if detected and empty:
        flags["empty_trials"] = f"There is no fixation in {empty} of {len(readings)} trials."
    if len(lines) and (strays := (lines < 0).mean()) > MANY_STRAYS:
        flags["off_text"] = (
            f"{strays:.0%} of fixations are on no line. Check that the word boxes fit the screen."
        )
    if any(r.layout and r.layout.direction not in (None, r.direction) for r in readings):
        flags["direction_conflict"] = "The order of the word boxes runs against the chosen reading direction."
    return Quality(rate, lost, precision, accuracy, tuple(Flag(*flag) for flag in flags.items()))
