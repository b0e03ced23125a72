"""From light to haemoglobin, by the modified Beer-Lambert law."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.nirs.cleaning import band_pass, correct_motion
from analytics.nirs.recording import NirsRecording

CHROMOPHORES = ("hbo", "hbr", "hbt")
CHROMOPHORE_NAMES = {"hbo": "HbO", "hbr": "HbR", "hbt": "HbT"}
WAVELENGTH_RANGE_NM = (250, 1000)  # of the table of extinction coefficients


@dataclass(frozen=True, eq=False)
class Haemoglobin(Mapping[str, np.ndarray]):
    """Changes of concentration, looked up by names such as "S1_D1 hbo"."""

    pairs: tuple[str, ...]
    time_s: np.ndarray
    micromolar: np.ndarray  # (pairs, chromophores, samples)
    distances_mm: dict[str, float] = field(default_factory=dict)
    preprocessing: dict[str, Any] = field(default_factory=dict)  # the arguments of `haemoglobin`

    def __getitem__(self, name: str) -> np.ndarray:
        pair, _, chromophore = str(name).rpartition(" ")
        if pair not in self.pairs or chromophore not in CHROMOPHORES:
            raise KeyError(f"There is no signal {name!r}. They have names such as {next(iter(self))!r}.")
        return self.micromolar[self.pairs.index(pair), CHROMOPHORES.index(chromophore)]

    def __iter__(self) -> Iterator[str]:
        return (f"{pair} {chromophore}" for pair in self.pairs for chromophore in CHROMOPHORES)

    def __len__(self) -> int:
        return len(self.pairs) * len(CHROMOPHORES)


def haemoglobin(
    recording: NirsRecording,
    ppf: float = 6.0,
    *,
    motion_correction: bool = False,
    low_hz: float | None = None,
    high_hz: float | None = None,
    unknown_distance_mm: float = 30.0,
) -> Haemoglobin:
    """HbO, HbR and HbT in micromolar. `ppf` is the partial pathlength factor; 6 is MNE's and Homer's.

    A recording that holds concentrations already is not converted again. Missing samples stay missing.
    """
    if not isinstance(recording, NirsRecording):
        raise InputError("`haemoglobin` takes a recording, as `analytics.formats.read_nirs` gives it.")
    if not all(isinstance(value, Real) and 0 < value < np.inf for value in (ppf, unknown_distance_mm)):
        raise InputError("The pathlength factor and the distance must each be one number above zero.")
    series = recording.values if recording.wavelengths_nm is None else optical_density(recording)
    if motion_correction:
        series = correct_motion(series, recording.rate_hz)
    if recording.wavelengths_nm is not None:
        series = np.stack([_unmixing(tuple(row)) for row in recording.wavelengths_nm]) @ series
    if recording.measure != "haemoglobin":
        path_mm = ppf * np.nan_to_num(recording.distance_mm, nan=unknown_distance_mm)
        series = series / path_mm[:, None, None]
    if low_hz or high_hz:
        series = band_pass(series, recording.rate_hz, low_hz, high_hz)
    with_total = np.concatenate([series, series.sum(axis=1, keepdims=True)], axis=1)
    preprocessing = {
        "ppf": ppf,
        "motion_correction": motion_correction,
        "low_hz": low_hz,
        "high_hz": high_hz,
        "unknown_distance_mm": unknown_distance_mm,
    }
    distances_mm = dict(zip(recording.pairs, recording.distance_mm.tolist(), strict=True))
    return Haemoglobin(recording.pairs, recording.time_s, with_total, distances_mm, preprocessing)


def optical_density(recording: NirsRecording) -> np.ndarray:
    """Minus the natural logarithm of intensity over its mean."""
    if recording.measure != "intensity":
        return recording.values
    # Dark channels dip to zero and below. As in MNE, they are folded back and kept off zero.
    light = np.abs(recording.values)
    dimmest = np.fmin.reduce(light, axis=-1)
    usable = dimmest[dimmest > 0] if (dimmest > 0).any() else light[light > 0]
    light = np.where(light == 0, usable.min() if usable.size else 1.0, light)
    present = np.isfinite(light)
    with np.errstate(invalid="ignore"):
        mean = light.sum(axis=-1, where=present, keepdims=True) / present.sum(axis=-1, keepdims=True)
    return np.log(mean / light)


@cache
def _unmixing(wavelengths_nm: tuple[float, ...]) -> np.ndarray:
    """(2, wavelengths): micromolar millimetres of HbO and HbR per unit of optical density.

    MNE publishes its extinction coefficients only through its conversion, so it converts unit densities.
    """
    import mne

    shortest, longest = WAVELENGTH_RANGE_NM
    if not all(shortest <= wavelength <= longest for wavelength in wavelengths_nm):
        raise InputError(f"Haemoglobin needs wavelengths between {shortest} and {longest} nm.")
    info = mne.create_info([f"S1_D1 {int(wavelength)}" for wavelength in wavelengths_nm], 1.0, "fnirs_od")
    for channel, wavelength in zip(info["chs"], wavelengths_nm, strict=True):
        channel["loc"][:10] = [0, 0, 0, 0, 0, 0, 0.001, 0, 0, int(wavelength)]  # a detector 1 mm away
    with mne.use_log_level("error"):
        densities = mne.io.RawArray(np.eye(len(wavelengths_nm)), info)
        return mne.preprocessing.nirs.beer_lambert_law(densities, ppf=1.0).get_data() * 1e6
