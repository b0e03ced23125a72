"""What the readers share: grouping a file's columns into source-detector pairs, and their distances."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analytics.errors import InputError
from analytics.nirs.recording import Marker, Measure, NirsRecording

MILLIMETRES_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001}
UNIT_NAMES = {"mm": "millimetres", "cm": "centimetres", "m": "metres"}
# Even a probe of short channels alone has a longer pair, and light does not cross a wider one.
MIN_LONGEST_PAIR_MM, MAX_MEDIAN_PAIR_MM = 6.5, 120.0
MOLAR_BELOW = 1e-3
NO_DISTANCES = "The file lacks some source-detector distances. They count as 30 mm, or as set under Trials."


class Column(NamedTuple):
    source: int  # from 1
    detector: int
    series: float | str  # a wavelength in nm, "hbo", "hbr" or "hbt"
    values: np.ndarray


class Probe(NamedTuple):
    sources: np.ndarray  # one position a row
    detectors: np.ndarray
    unit: str


def assemble(
    file_format: str,
    measure: Measure,
    time_s: np.ndarray,
    columns: Sequence[Column],
    probes: Iterable[Probe],
    markers: Iterable[Marker],
    subject: str = "",
    notes: Sequence[str] = (),
) -> NirsRecording:
    """A recording of the complete pairs, measured with the first of `probes` that has real positions."""
    by_pair: dict[tuple[int, int], dict[float | str, np.ndarray]] = defaultdict(dict)
    for column in columns:
        by_pair[column.source, column.detector].setdefault(column.series, column.values)
    is_light = measure != "haemoglobin"
    usual_count = Counter(map(len, by_pair.values())).most_common(1)[0][0] if is_light and by_pair else 2
    complete = {
        pair: found
        for pair, found in by_pair.items()
        if len(found) >= 2 and (len(found) == usual_count or not is_light)
    }
    if not complete:
        raise InputError("No source-detector pair has two wavelengths, or both HbO and HbR.")
    if left_out := len(by_pair) - len(complete):
        notes = [*notes, f"{left_out} pairs lack a wavelength or chromophore and were left out."]
    rows = [
        [found[key] for key in sorted(found)] if is_light else _hbo_hbr(found) for found in complete.values()
    ]
    distance_mm, distance_notes = _distances_mm(list(complete), probes)
    return NirsRecording(
        format=file_format,
        measure=measure,
        time_s=time_s,
        values=np.array(rows, dtype=float),
        pairs=tuple(f"S{source}_D{detector}" for source, detector in complete),
        distance_mm=distance_mm,
        wavelengths_nm=np.array([sorted(found) for found in complete.values()], float) if is_light else None,
        markers=tuple(sorted(markers, key=lambda marker: marker.onset_s)),
        subject=subject,
        notes=(*notes, *distance_notes),
    )


def guess_micromolar_per_unit(values: np.ndarray) -> tuple[float, str]:
    """For haemoglobin without a unit, which tools write either in molar or in micromolar; with a note."""
    present = np.abs(values[np.isfinite(values) & (values != 0)])
    is_molar = present.size > 0 and np.median(present) < MOLAR_BELOW
    unit = "molar" if is_molar else "micromolar"
    return 1e6 if is_molar else 1.0, f"The file names no unit; by their size the values were read as {unit}."


def markers_from_pulses(name: str, pulses: np.ndarray, time_s: np.ndarray) -> list[Marker]:
    """One marker for each run of true samples. A longer run than one sample also gives its duration."""
    edges = np.flatnonzero(np.diff(pulses, prepend=False, append=False)).reshape(-1, 2)
    return [Marker(name, float(time_s[on]), float(time_s[off - 1] - time_s[on])) for on, off in edges]


def _hbo_hbr(found: dict[float | str, np.ndarray]) -> list[np.ndarray]:
    hbo = found["hbo"] if "hbo" in found else found["hbt"] - found["hbr"]
    return [hbo, found["hbr"] if "hbr" in found else found["hbt"] - hbo]


def _distances_mm(pairs: list[tuple[int, int]], probes: Iterable[Probe]) -> tuple[np.ndarray, list[str]]:
    sources, detectors = np.array(pairs).T - 1
    for probe in probes:
        ends = [np.atleast_2d(np.asarray(positions, float)) for positions in probe[:2]]
        if ends[0].shape[1] != ends[1].shape[1] or min(sources.min(), detectors.min()) < 0:
            continue
        if sources.max() >= len(ends[0]) or detectors.max() >= len(ends[1]):
            continue
        lengths = np.linalg.norm(ends[0][sources] - ends[1][detectors], axis=1)
        known = np.isfinite(lengths) & (lengths > 0)
        if known.any():
            scale, notes = _millimetres_per_unit(lengths[known], probe.unit.lower())
            return np.where(known, lengths * scale, np.nan), notes + ([] if known.all() else [NO_DISTANCES])
    return np.full(len(pairs), np.nan), [NO_DISTANCES]


def _millimetres_per_unit(lengths: np.ndarray, stated: str) -> tuple[float, list[str]]:
    def is_believable(unit: str) -> bool:
        millimetres = lengths * MILLIMETRES_PER_UNIT[unit]
        return millimetres.max() >= MIN_LONGEST_PAIR_MM and np.median(millimetres) <= MAX_MEDIAN_PAIR_MM

    if stated in MILLIMETRES_PER_UNIT and is_believable(stated):
        return MILLIMETRES_PER_UNIT[stated], []
    unit = next(filter(is_believable, UNIT_NAMES), None)
    if unit is None:
        return np.nan, [NO_DISTANCES]
    claim = f"says that lengths are in {stated}" if stated in MILLIMETRES_PER_UNIT else "names no length unit"
    note = f"The file {claim}, but only {UNIT_NAMES[unit]} fit a head, so they were read as {unit}."
    return MILLIMETRES_PER_UNIT[unit], [note]
