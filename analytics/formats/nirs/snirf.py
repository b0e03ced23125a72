"""SNIRF 1.0 and 1.1, with the departures from the specification that devices make."""

import re
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from analytics.errors import InputError
from analytics.formats.nirs.channels import Column, Probe, assemble, guess_micromolar_per_unit
from analytics.formats.nirs.hdf5 import open_hdf5, read_array, read_text, read_texts
from analytics.nirs.recording import Marker, Measure, NirsRecording

CONTINUOUS_WAVE, TIME_DOMAIN_MOMENTS, PROCESSED = 1, 301, 99999
PREFERENCE: tuple[Measure, ...] = ("intensity", "optical_density", "haemoglobin")  # least processed first
SECONDS_PER_UNIT = {"ms": 1e-3, "us": 1e-6, "min": 60.0}
PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9, "p": 1e-12}
LITRES = {"l": 1.0, "dm^3": 1.0, "ml": 1e-3, "cm^3": 1e-3, "m^3": 1e3}
NO_RECORDING = "The SNIRF file holds no recording: it has no samples."


class Series(NamedTuple):
    measure: Measure
    column: Column
    unit: str
    time: np.ndarray


def read_snirf(path: Path) -> list[NirsRecording]:
    with open_hdf5(path) as file:
        if groups := _numbered(file, "nirs"):
            return [_read_recording(group) for group in groups]
    raise InputError("The HDF5 file is not SNIRF: it has no “nirs” group, and so no recording.")


def _read_recording(nirs: h5py.Group) -> NirsRecording:
    blocks = [(block, read_array(block, "dataTimeSeries")) for block in _numbered(nirs, "data")]
    if not any(values.size for _, values in blocks):
        raise InputError(NO_RECORDING)
    # Without these groups, every field that they hold is simply absent.
    tags, probe = nirs.get("metaDataTags", nirs), nirs.get("probe", nirs)
    found = [one for block, values in blocks if values.size for one in _read_block(block, values, probe)]
    if not found:
        raise InputError("The SNIRF file holds no light intensity, optical density or haemoglobin.")
    best = min(found, key=lambda series: PREFERENCE.index(series.measure))
    chosen = [series for series in found if series.measure == best.measure]
    if not all(series.time is best.time or np.array_equal(series.time, best.time) for series in chosen):
        raise InputError("The SNIRF file has data blocks on different clocks. Export one block a file.")
    columns = [series.column for series in chosen]
    notes: list[str] = []
    if best.measure == "haemoglobin":
        columns, notes = _in_micromolar(chosen)
    seconds = SECONDS_PER_UNIT.get(read_text(tags, "TimeUnit").lower(), 1.0)
    time_s = best.time * seconds
    unit = read_text(tags, "LengthUnit")
    probes = (
        Probe(read_array(probe, f"sourcePos{kind}"), read_array(probe, f"detectorPos{kind}"), unit)
        for kind in ("3D", "2D", "")
    )
    markers = _read_markers(nirs, seconds, time_s[-1])
    return assemble(
        "snirf", best.measure, time_s, columns, probes, markers, read_text(tags, "SubjectID"), notes
    )


def _read_block(block: h5py.Group, values: np.ndarray, probe: h5py.Group) -> list[Series]:
    lists = _numbered(block, "measurementList")

    def field(name: str, as_text: bool = False) -> list:
        """One value a column: from a group each or, in SNIRF 1.1, from one array."""
        if lists:
            return [
                read_text(one, name) if as_text else int(np.nansum(read_array(one, name))) for one in lists
            ]
        table = block.get("measurementLists", block)
        whole = read_texts(table, name) if as_text else read_array(table, name).astype(int).ravel().tolist()
        return whole or ["" if as_text else 0] * read_array(table, "dataType").size

    kinds = field("dataType")
    values = values.reshape(len(values), -1)
    if values.shape[1] != len(kinds) == len(values):
        values = values.T
    if values.shape[1] != len(kinds):
        raise InputError(f"The SNIRF file has {values.shape[1]} series but describes {len(kinds)}.")
    if (offset := read_array(block, "dataOffset").ravel()).size == len(kinds):
        values = values + offset
    time = read_array(block, "time").astype(float).ravel()
    if time.size == 2 and len(values) > 2:  # a start and a step
        time = time[0] + time[1] * np.arange(len(values))

    blank = [""] * len(kinds)
    labels, units = (
        field(name, True) if PROCESSED in kinds else blank for name in ("dataTypeLabel", "dataUnit")
    )
    orders = read_array(probe, "momentOrders").ravel()
    moments = field("dataTypeIndex") if TIME_DOMAIN_MOMENTS in kinds else []
    wavelengths_nm = read_array(probe, "wavelengths").astype(float).ravel()
    places = zip(field("sourceIndex"), field("detectorIndex"), field("wavelengthIndex"), strict=True)
    found = []
    for index, (source, detector, wavelength) in enumerate(places):
        kind, label = kinds[index], labels[index].lower()
        if kind == PROCESSED and label in ("hbo", "hbr", "hbt"):
            found.append(
                Series("haemoglobin", Column(source, detector, label, values[:, index]), units[index], time)
            )
            continue
        # The zeroth moment of the photons' times of flight is their number, an intensity.
        is_intensity = kind == CONTINUOUS_WAVE or (
            kind == TIME_DOMAIN_MOMENTS and orders[moments[index] - 1] == 0
        )
        if is_intensity or (kind == PROCESSED and label == "dod"):
            if not 1 <= wavelength <= wavelengths_nm.size:
                raise InputError(f"Series {index + 1} of the SNIRF file has no wavelength.")
            column = Column(source, detector, wavelengths_nm[wavelength - 1], values[:, index])
            found.append(Series("intensity" if is_intensity else "optical_density", column, "", time))
    return found


def _in_micromolar(chosen: list[Series]) -> tuple[list[Column], list[str]]:
    scales, notes = {}, []
    for unit in {series.unit for series in chosen}:
        match = re.fullmatch(r"(.?)(?:M|mol/(.+))", unit.replace(" ", ""))
        if match and match[1] in PREFIXES and (litres := LITRES.get((match[2] or "l").lower())):
            scales[unit] = 1e6 * PREFIXES[match[1]] / litres
        elif unit.lower() in ("", "unknown"):
            scales[unit], note = guess_micromolar_per_unit(np.array([one.column.values for one in chosen]))
            notes = [note]
        else:
            raise InputError(
                f"The haemoglobin is in “{unit[:20]}”, which is not a known unit of concentration."
            )
    return [
        one.column._replace(values=one.column.values.astype(float) * scales[one.unit]) for one in chosen
    ], notes


def _read_markers(nirs: h5py.Group, seconds_per_unit: float, end_s: float) -> list[Marker]:
    found = []
    for stim in _numbered(nirs, "stim"):
        rows = np.atleast_2d(read_array(stim, "data"))
        if rows.shape[1] == 1 and rows.size >= 3:  # one event, written as a column
            rows = rows.T
        if rows.shape[1] >= 2:
            name = read_text(stim, "name") or stim.name.rpartition("/")[2]
            found += [
                (name, float(row[0]), float(np.nan_to_num(row[1]))) for row in rows if np.isfinite(row[0])
            ]
    # The specification has onsets in seconds whatever the time unit, but some writers use that unit.
    scale = seconds_per_unit if found and np.median([onset for _, onset, _ in found]) > end_s else 1.0
    return [Marker(name, onset * scale, duration * scale) for name, onset, duration in found]


def _numbered(parent: h5py.Group, prefix: str) -> list[h5py.Group]:
    names = [name for name in parent if re.fullmatch(rf"{prefix}\d*", name)]
    members = (parent[name] for name in sorted(names, key=lambda name: int(name.removeprefix(prefix) or 0)))
    return [member for member in members if isinstance(member, h5py.Group)]
