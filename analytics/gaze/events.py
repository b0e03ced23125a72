"""One trial's fixations, saccades and blinks, in one form whether we found them or the device did."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from analytics.arrays import Floats, Indices, span_means
from analytics.gaze import geometry
from analytics.gaze.detection import detect, fixation_runs, saccade_runs, scaled_by_noise
from analytics.gaze.labels import BLINK, FIXATION, SACCADE, Labels
from analytics.gaze.needs import Need
from analytics.gaze.parameters import EyeChoice, Parameters
from analytics.gaze.recording import Blinks, Events, Eye, Fixations, GazeRecording, Saccades, Unit
from analytics.gaze.trace import Trace

MIN_DETECTION_HZ = 24.5
MIN_SACCADE_TIMING_HZ = 49.0
# Two fixations further apart than this have more than a saccade between them.
MAX_SACCADE_MS = 200.0
MIN_SACCADE_MS = 5.0

AnyEvents = TypeVar("AnyEvents", bound=Events)


@dataclass(frozen=True)
class Signal:
    """One eye's samples, labelled."""

    trace: Trace  # in the recording's unit
    degrees: Trace | None
    scaled: Trace  # what the detector saw: in degrees, or else scaled by its noise
    pupil: Floats
    labels: Labels | None  # None if the rate is too low


@dataclass(frozen=True)
class TrialEvents:
    eye: Eye
    unit: Unit  # of the events' positions: pixels wherever these can be had
    signal: Signal | None
    fixations: Fixations
    saccades: Saccades
    blinks: Blinks | None

    @property
    def unseen(self) -> bool:
        """Whether the eye was never seen, so that a count of nought would be no result."""
        return not self.fixations and (self.signal is None or bool(self.signal.trace.lost.all()))


def choose_detector(recording: GazeRecording, wanted: str) -> tuple[str, Need | None]:
    """The detector to run, and what keeps it from running."""
    sampled = len(recording.samples) > 1 and (recording.rate_hz or 0) >= MIN_DETECTION_HZ
    for_degrees = geometry.need_for_degrees(recording.unit, recording.screen)
    if wanted == "auto":
        if recording.fixations and (
            for_degrees or not sampled or _is_excerpt(recording, recording.fixations)
        ):
            return "device", None
        return "adaptive", None if sampled else Need.EVENTS
    if wanted == "device":
        return wanted, Need.DEVICE_EVENTS if recording.fixations is None else None
    if not sampled:
        return wanted, Need.SAMPLES
    return wanted, None if wanted == "adaptive" else for_degrees


def _is_excerpt(recording: GazeRecording, fixations: Fixations) -> bool:
    """Whether the samples cover under half of the time that the device's fixations do."""
    sampled_ms = 1000 * len(recording.samples) / (recording.rate_hz or 1)
    return bool(sampled_ms < np.nansum(fixations.duration_ms) / len(np.unique(fixations.eye)) / 2)


def trial_events(
    part: GazeRecording, detector: str, rate_hz: float | None, parameters: Parameters
) -> TrialEvents:
    """`part` is one trial's share of a recording, and `detector` one that can run, or "" for none."""
    eye = _choose_eye(part, parameters.eye, detector == "device")
    signal = _signal(part, eye, detector, rate_hz, parameters)
    blinks = _blinks(signal.trace, signal.labels) if signal and signal.labels is not None else None
    unit, fixations, saccades = part.unit, Fixations.of(), Saccades.of()
    if detector == "device" or blinks is None:
        blinks = blinks if part.blinks is None else _of_eye(part.blinks, eye)
    if detector == "device" and part.fixations is not None:
        unit, fixations = part.event_unit, _of_eye(part.fixations, eye)
        saccades = _device_saccades(part, eye, fixations, blinks)
    elif detector and signal and signal.labels is not None:
        fixations, saccades = _fixations(signal, signal.labels), _saccades(signal, signal.labels)
    return _measured(TrialEvents(eye, unit, signal, fixations, saccades, blinks), part)


def _choose_eye(part: GazeRecording, wanted: EyeChoice, by_events: bool) -> Eye:
    """Never an average of two eyes, which jumps each time that one of them is lost."""
    amounts: dict[Eye, float] = {
        eye: np.isfinite(samples.x).sum() for eye, samples in part.samples.eyes.items()
    }
    if part.fixations and (by_events or not amounts):
        fixations = part.fixations
        amounts = {
            eye: fixations.duration_ms[fixations.eye == eye].sum()
            for eye in np.unique(fixations.eye).tolist()
        }
    if wanted != "auto" and list(amounts) != ["combined"]:
        return wanted
    return max(sorted(amounts, reverse=True), key=amounts.__getitem__, default="combined")


def _of_eye(events: AnyEvents, eye: Eye) -> AnyEvents:
    if eye == "combined" and len(events) and eye not in events.eye:
        eye = events.eye[0]
    return events[(events.eye == eye) | (events.eye == "combined")]


def _signal(
    part: GazeRecording, eye: Eye, detector: str, rate_hz: float | None, parameters: Parameters
) -> Signal | None:
    eyes = part.samples.eyes
    if not len(part.samples) or not eyes:
        return None
    if eye not in eyes and "combined" not in eyes and eye != "combined":
        return None
    samples = eyes.get(eye) or eyes.get("combined") or eyes[_choose_eye(part, "auto", by_events=False)]
    trace = Trace.of(part.samples.t_ms, samples.x, samples.y)
    angles = geometry.to_degrees(trace.x, trace.y, part.unit, part.screen)
    degrees = replace(trace, x=angles[0], y=angles[1]) if angles else None
    scaled, labels = degrees or scaled_by_noise(trace), None
    if (rate_hz or 0) >= MIN_DETECTION_HZ:
        # Blinks and precision come from the samples even where fixations do not.
        method = detector if detector in ("ivt", "idt") else "adaptive"
        labels = detect(scaled, method, parameters.thresholds)
    return Signal(trace, degrees, scaled, samples.pupil, labels)


def _blinks(trace: Trace, labels: Labels) -> Blinks:
    first, last = trace.runs(labels == BLINK)
    return Blinks.of(trace.t_ms[first], duration_ms=trace.end_ms[last] - trace.t_ms[first])


def _fixations(signal: Signal, labels: Labels) -> Fixations:
    trace = signal.trace
    first, last = fixation_runs(signal.scaled, labels)
    x, y, pupil = (
        span_means(np.where(labels == FIXATION, values, np.nan), first, last + 1)
        for values in (trace.x, trace.y, signal.pupil)
    )
    return Fixations.of(
        trace.t_ms[first], duration_ms=trace.end_ms[last] - trace.t_ms[first], x=x, y=y, pupil=pupil
    )


def _saccades(signal: Signal, labels: Labels) -> Saccades:
    trace = signal.trace
    first, last = saccade_runs(trace, labels)
    landing = last + trace.linked[last]
    peak = np.full(len(first), np.nan)
    if signal.degrees and len(first):
        speed = signal.degrees.speed(2.5)
        peak = np.fmax.reduceat(np.where(labels == SACCADE, speed, np.nan), first)
    return Saccades.of(
        trace.t_ms[first],
        duration_ms=trace.end_ms[last] - trace.t_ms[first],
        start_x=trace.x[first],
        start_y=trace.y[first],
        end_x=trace.x[landing],
        end_y=trace.y[landing],
        peak_velocity_deg_s=peak,
    )


def _device_saccades(part: GazeRecording, eye: Eye, fixations: Fixations, blinks: Blinks | None) -> Saccades:
    """Without those that hold a blink. If the device reports none, the moves between its fixations."""
    if part.saccades is not None:
        saccades = _of_eye(part.saccades, eye)
    else:
        before, after = fixations[:-1], fixations[1:]
        between_ms = after.start_ms - before.end_ms
        # Some software stretches each fixation to meet the next, which leaves no time to measure.
        timed = part.has_event_times and (between_ms >= MIN_SACCADE_MS).sum() > len(between_ms) / 2
        saccades = Saccades.of(before.end_ms, duration_ms=between_ms if timed else np.nan)
        saccades = saccades[between_ms <= MAX_SACCADE_MS]
    if blinks:
        saccade_ends, blink_ends = (e.start_ms + np.fmax(e.duration_ms, 0.5) for e in (saccades, blinks))
        begun = np.searchsorted(blinks.start_ms, saccade_ends)
        saccades = saccades[begun <= np.searchsorted(np.sort(blink_ends), saccades.start_ms, side="right")]
    before_index, after_index = neighbours(saccades, fixations)
    known = np.isfinite(saccades.start_x + saccades.end_x)
    return replace(
        saccades,
        start_x=np.where(known, saccades.start_x, pick(fixations.x, before_index)),
        start_y=np.where(known, saccades.start_y, pick(fixations.y, before_index)),
        end_x=np.where(known, saccades.end_x, pick(fixations.x, after_index)),
        end_y=np.where(known, saccades.end_y, pick(fixations.y, after_index)),
    )


def neighbours(saccades: Saccades, fixations: Fixations) -> tuple[Indices, Indices]:
    """The fixation before and after each saccade, or -1."""
    after = np.searchsorted(fixations.start_ms + fixations.duration_ms / 2, saccades.start_ms)
    return after - 1, np.where(after < len(fixations), after, -1)


def pick(values: Floats | Indices, index: Indices) -> Floats:
    """`values[index]`, with NaN for an index of -1."""
    return np.append(values, np.nan)[index]


def _measured(events: TrialEvents, part: GazeRecording) -> TrialEvents:
    """With amplitudes in degrees and positions in pixels, where the geometry allows."""
    fixations, saccades, unit = events.fixations, events.saccades, events.unit
    ends = np.array([saccades.start_x, saccades.end_x]), np.array([saccades.start_y, saccades.end_y])
    if angles := geometry.to_degrees(*ends, unit, part.screen):
        travelled = np.hypot(*(end - start for start, end in angles))
        saccades = replace(
            saccades,
            amplitude_deg=np.where(np.isnan(saccades.amplitude_deg), travelled, saccades.amplitude_deg),
        )
    centres, pixels = (
        geometry.to_pixels(*xy, unit, part.screen) for xy in ((fixations.x, fixations.y), ends)
    )
    if centres and pixels:
        (start_x, end_x), (start_y, end_y) = pixels
        unit, fixations = "px", replace(fixations, x=centres[0], y=centres[1])
        saccades = replace(saccades, start_x=start_x, start_y=start_y, end_x=end_x, end_y=end_y)
    return replace(events, unit=unit, fixations=fixations, saccades=saccades)
