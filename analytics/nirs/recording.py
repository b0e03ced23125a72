"""The one type that every fNIRS reader gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from analytics.errors import InputError

Measure = Literal["intensity", "optical_density", "haemoglobin", "haemoglobin_times_path"]


class Marker(NamedTuple):
    name: str
    onset_s: float
    duration_s: float = 0.0


@dataclass(frozen=True, eq=False)
class NirsRecording:
    """One person's recording, as the device measured it.

    `values` is (pairs, series, samples). For light, the series are the pair's `wavelengths_nm`. For
    haemoglobin they are HbO and HbR, in micromolar, or in micromolar times millimetres of light path.
    Markers are on the clock of `time_s`, which need not start at zero. An unknown distance is NaN.
    """

    format: str
    measure: Measure
    time_s: np.ndarray
    values: np.ndarray
    pairs: tuple[str, ...]
    distance_mm: np.ndarray
    wavelengths_nm: np.ndarray | None = None  # (pairs, series)
    saturated: np.ndarray | None = None  # (pairs, samples), where the device flags it
    markers: tuple[Marker, ...] = ()
    subject: str = ""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.time_s.shape != self.values.shape[2:]:
            raise InputError(f"The file has {self.values.shape[2]} samples but {self.time_s.size} times.")
        if self.samples < 2 or not self.pairs:
            raise InputError("The file holds no recording: it needs a channel with at least two samples.")
        steps_s = np.diff(self.time_s)
        wrong = np.flatnonzero(~np.isfinite(steps_s) | (steps_s < 0))
        if wrong.size:
            raise InputError(f"Time is missing or runs backwards after sample {wrong[0] + 1}.")
        if self.duration_s < 1e-9:
            raise InputError("Every sample has the same time.")

    @property
    def samples(self) -> int:
        return self.time_s.size

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    @property
    def rate_hz(self) -> float:
        """From the whole span, since single steps are rounded and jitter."""
        return (self.samples - 1) / self.duration_s
