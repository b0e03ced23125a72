"""The 16 indicators of the reading-ability paper and the 4 features of the understanding paper."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.needs import Need

if TYPE_CHECKING:
    from analytics.gaze.reading import Reading

Requirement = Literal[
    "pupil",
    "blinks",
    "events",
    "pixels",
    "lab",
    "timing",
    "amplitude",
    "direction",
    "length",
    "duration",
    "words",
]
# For each requirement that a trial does not meet, why not.
Shortfalls = Mapping[Requirement, Need | None]


@dataclass(frozen=True)
class Indicator:
    name: str
    label: str
    unit: str
    requires: tuple[Requirement, ...]
    compute: Callable[["Reading"], float]
    if_empty: Need = Need.FIXATION

    def measure(self, reading: "Reading", shortfalls: Shortfalls) -> float | Need:
        if lacking := needs_of(self.requires, shortfalls):
            return lacking[0]
        value = self.compute(reading)
        return value if math.isfinite(value) else self.if_empty


def needs_of(requires: tuple[Requirement, ...], shortfalls: Shortfalls) -> list[Need]:
    lacking = {need for requirement in requires if (need := shortfalls.get(requirement))}
    return [need for need in Need if need in lacking] if lacking else []


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else math.nan


def _deviation(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.std(ddof=1)) if len(known) > 1 else math.nan


def _count_and_rate(
    event: str, requires: tuple[Requirement, ...], count: Callable[["Reading"], int]
) -> tuple[Indicator, Indicator]:
    return (
        Indicator(f"{event}_count", f"{event.title()}s", "", requires, count),
        Indicator(
            f"{event}_rate_hz",
            f"{event.title()} rate",
            "per second",
            (*requires, "duration"),
            lambda r: 1000 * count(r) / r.duration_ms,
        ),
    )


def _per_character(
    name: str, requires: tuple[Requirement, ...], count: Callable[["Reading"], int]
) -> Indicator:
    return Indicator(
        f"{name}_per_character",
        name.replace("_", " ").capitalize(),
        "per character",
        (*requires, "length"),
        lambda r: count(r) / (r.characters or math.nan),
    )


_SACCADES: tuple[Requirement, ...] = ("lab", "events")
_REGRESSIONS: tuple[Requirement, ...] = (*_SACCADES, "direction")
WORDS_REQUIRE: tuple[Requirement, ...] = ("lab", "events", "pixels", "words")

INDICATORS = (
    Indicator("pupil_size", "Pupil size", "device units", ("pupil",), lambda r: _mean(r.pupil), Need.PUPIL),
    *_count_and_rate("blink", ("lab", "blinks"), lambda r: len(r.events.blinks or ())),
    *_count_and_rate("fixation", ("events",), lambda r: len(r.events.fixations)),
    Indicator(
        "fixation_duration_ms",
        "Fixation duration",
        "ms",
        ("events",),
        lambda r: _mean(r.events.fixations.duration_ms),
    ),
    Indicator(
        "fixation_x_px", "Fixation x", "px", ("events", "pixels"), lambda r: _mean(r.events.fixations.x)
    ),
    Indicator(
        "fixation_y_px", "Fixation y", "px", ("events", "pixels"), lambda r: _mean(r.events.fixations.y)
    ),
    *_count_and_rate("saccade", _SACCADES, lambda r: len(r.events.saccades)),
    Indicator(
        "saccade_duration_ms",
        "Saccade duration",
        "ms",
        (*_SACCADES, "timing"),
        lambda r: _mean(r.events.saccades.duration_ms),
        Need.SACCADE,
    ),
    Indicator(
        "saccade_amplitude_deg",
        "Saccade amplitude",
        "degrees",
        (*_SACCADES, "amplitude"),
        lambda r: _mean(r.events.saccades.amplitude_deg),
        Need.SACCADE,
    ),
    *_count_and_rate("regression", _REGRESSIONS, lambda r: r.count("regression")),
    Indicator(
        "regression_length_deg",
        "Regression length",
        "degrees",
        (*_REGRESSIONS, "amplitude"),
        lambda r: _mean(r.events.saccades.amplitude_deg[r.saccade_kinds == "regression"]),
        Need.REGRESSION,
    ),
    Indicator("reading_duration_ms", "Reading duration", "ms", ("duration",), lambda r: r.duration_ms),
)

UNDERSTANDING_FEATURES = (
    _per_character("fixations", ("events",), lambda r: len(r.events.fixations)),
    _per_character("forward_saccades", _REGRESSIONS, lambda r: r.count("forward")),
    _per_character("backward_saccades", _REGRESSIONS, lambda r: r.count("regression")),
    Indicator(
        "saccade_velocity_sd_deg_s",
        "Spread of saccade velocity",
        "degrees per second",
        (*_SACCADES, "timing", "amplitude"),
        lambda r: _deviation(r.saccade_velocities_deg_s),
        Need.SACCADE,
    ),
)

# With the counts above, this lets a model do without text lengths.
FORWARD_SACCADES = Indicator(
    "forward_saccade_count", "Forward saccades", "", _REGRESSIONS, lambda r: r.count("forward")
)

MEASURES = (*INDICATORS, *UNDERSTANDING_FEATURES, FORWARD_SACCADES)
