"""The one gaze recording type, for every lab tracker and for webcams.

All times are milliseconds on one clock that never runs backward. x grows to the right and y downward.
A number that is lost or that the source does not give is NaN; such a text is "".
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analytics.arrays import Floats, Texts

# "combined" is one signal for both eyes, or one whose eye is not stated.
Eye = Literal["left", "right", "combined"]
# "screen" and "scene" run from 0 to 1 across the screen, or across a head-worn camera's picture.
# "href" is EyeLink's head-referenced plane, 15,000 units from the eye.
Unit = Literal["px", "deg", "screen", "scene", "href", "unknown"]
PupilUnit = Literal["mm", "area", "diameter", "unknown"]  # area and diameter are in the camera's own units
DeviceClass = Literal["lab", "webcam"]
Channel = Literal["samples", "position", "pupil", "fixations", "saccades", "blinks", "areas"]

# A longer jump of the clock is a pause in recording, and no reading time.
PAUSE_MS = 1000.0
# Experiment Builder writes these anew for each participant, numbered in the order of their trials.
NUMBERED_WORD_BOXES = re.compile(r"(?i)ia_\d+\.ias")


@dataclass(frozen=True)
class Screen:
    """What is known of the display. None is unknown."""

    width_px: float | None = None
    height_px: float | None = None
    width_mm: float | None = None
    height_mm: float | None = None
    distance_mm: float | None = None
    # As the tracker itself reports them. EyeLink gives these in place of sizes in millimetres.
    px_per_deg_x: float | None = None
    px_per_deg_y: float | None = None


@dataclass(frozen=True, eq=False)
class EyeSamples:
    x: Floats
    y: Floats
    pupil: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """Lost samples are rows of NaN. Pauses in recording are not padded: `t_ms` jumps."""

    t_ms: Floats = field(default_factory=lambda: np.empty(0))
    eyes: Mapping[Eye, EyeSamples] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.t_ms)

    def __getitem__(self, rows: Any) -> "Samples":
        eyes = {name: EyeSamples(e.x[rows], e.y[rows], e.pupil[rows]) for name, e in self.eyes.items()}
        return Samples(self.t_ms[rows], eyes)


@dataclass(frozen=True, eq=False)
class Events:
    """Equally long columns, in order of start. Index with a mask or slice to get some rows."""

    eye: Texts
    start_ms: Floats
    duration_ms: Floats

    @classmethod
    def of(cls, start_ms: ArrayLike = (), **columns: ArrayLike) -> Self:
        """Build from the columns at hand. The others are unknown, and a single value fills its column."""
        start = np.asarray(start_ms, dtype=float)
        given: dict[str, Any] = {"eye": "combined", "start_ms": start, **columns}
        filled = {}
        for column in fields(cls):
            kind, unknown = (str, "") if column.type is Texts else (float, np.nan)
            values: NDArray[Any] = np.asarray(given.pop(column.name, unknown), dtype=kind)
            filled[column.name] = np.broadcast_to(values, start.shape)
        return cls(**filled, **given)[np.argsort(start, kind="stable")]

    @property
    def end_ms(self) -> Floats:
        return self.start_ms + self.duration_ms

    def __len__(self) -> int:
        return len(self.start_ms)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Fixations(Events):
    x: Floats
    y: Floats
    pupil: Floats
    # The interest area (a word or a character) that the vendor's software put the fixation in; box in px.
    area_id: Floats
    area_label: Texts
    area_left: Floats
    area_top: Floats
    area_right: Floats
    area_bottom: Floats


@dataclass(frozen=True, eq=False)
class Saccades(Events):
    """As the device gives them: EyeLink wraps each blink in a saccade."""

    start_x: Floats
    start_y: Floats
    end_x: Floats
    end_y: Floats
    amplitude_deg: Floats
    peak_velocity_deg_s: Floats
    mean_velocity_deg_s: Floats
    direction: Texts  # "left", "right", "up" or "down", where a report states it


@dataclass(frozen=True, eq=False)
class Blinks(Events):
    pass


@dataclass(frozen=True)
class Message:
    t_ms: float
    text: str


@dataclass(frozen=True)
class Trial:
    """Holds the samples, and the events that start, from `start_ms` up to but not including `end_ms`."""

    name: str
    start_ms: float
    end_ms: float
    stimulus: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    word_box_file: str = ""  # the path that the recording names for this trial's interest areas


@dataclass(frozen=True, eq=False)
class GazeRecording:
    """One person's gaze: samples, the device's own events, or both.

    An event table is None when the source does not report that kind, and empty when there were none.
    Trials are in order and do not overlap; readers give one for the whole file if it marks none.
    """

    format: str
    unit: Unit  # of the samples
    samples: Samples = field(default_factory=Samples)
    fixations: Fixations | None = None
    saccades: Saccades | None = None
    blinks: Blinks | None = None
    trials: tuple[Trial, ...] = field(default=(), repr=False)
    messages: tuple[Message, ...] = field(default=(), repr=False)
    participant: str = ""
    screen: Screen = Screen()
    device_class: DeviceClass = "lab"
    pupil_unit: PupilUnit = "unknown"
    separate_event_unit: Unit | None = None  # only where events and samples differ; read `event_unit`
    declared_rate_hz: float | None = None
    accuracy_deg: float | None = None  # mean error at validation
    accuracy_px: float | None = None
    # False for a report without start times: events are then in order, but laid end to end.
    has_event_times: bool = True

    @property
    def event_unit(self) -> Unit:
        return self.separate_event_unit or self.unit

    @cached_property
    def rate_hz(self) -> float | None:
        """From the usual step between timestamps; the declared rate if they bear it out, or are absent."""
        steps = np.diff(self.samples.t_ms)
        declared = self.declared_rate_hz
        if not steps.any() or (declared and np.mean(abs(steps * declared / 1000 - 1) < 0.02) > 0.1):
            return declared
        usual = np.median(steps[steps > 0])
        if (steps == steps.round()).all():  # a clock in whole milliseconds makes 300 Hz steps of 3, 3 and 4
            usual = steps[abs(steps - usual) <= 1].mean() if (abs(steps - usual) <= 1).any() else usual
        return float(1000 / usual)

    @property
    def duration_ms(self) -> float:
        """Of its trials, without pauses in recording."""
        t_ms, total_ms = self.samples.t_ms, 0.0
        for trial in self.trials:
            steps = np.diff(t_ms[slice(*np.searchsorted(t_ms, [trial.start_ms, trial.end_ms]))])
            total_ms += trial.end_ms - trial.start_ms - float(steps[steps > PAUSE_MS].sum())
        return total_ms

    @property
    def eyes(self) -> tuple[str, ...]:
        of_events = () if self.fixations is None else np.unique(self.fixations.eye).tolist()
        return tuple(self.samples.eyes or of_events)

    @cached_property
    def channels(self) -> frozenset[Channel]:
        """What the recording holds, so that a measure can say what it lacks."""
        fixations = self.fixations or Fixations.of()
        sources: list[EyeSamples | Fixations] = [*self.samples.eyes.values(), fixations]
        held: dict[Channel, bool] = {
            "samples": len(self.samples) > 0,
            "position": any(np.isfinite(source.x).any() for source in sources),
            "pupil": any(np.isfinite(source.pupil).any() for source in sources),
            "fixations": self.fixations is not None,
            "saccades": self.saccades is not None,
            "blinks": self.blinks is not None,
            "areas": bool(np.isfinite(fixations.area_id).any()),
        }
        return frozenset(channel for channel, present in held.items() if present)

    def during(self, trial: Trial) -> "GazeRecording":
        """The part that belongs to one trial. Arrays are views, not copies."""

        def within(t_ms: Floats) -> slice:
            return slice(*np.searchsorted(t_ms, [trial.start_ms, trial.end_ms]))

        return replace(
            self,
            samples=self.samples[within(self.samples.t_ms)],
            fixations=self.fixations and self.fixations[within(self.fixations.start_ms)],
            saccades=self.saccades and self.saccades[within(self.saccades.start_ms)],
            blinks=self.blinks and self.blinks[within(self.blinks.start_ms)],
            messages=self.messages[within(self._message_times_ms)],
            trials=(trial,),
        )

    @cached_property
    def _message_times_ms(self) -> Floats:
        return np.array([message.t_ms for message in self.messages])
