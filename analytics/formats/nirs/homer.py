"""Homer's .nirs: a MATLAB file of intensities `d`, times `t`, a probe `SD` and marker columns `s`."""

import math
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.formats.nirs.channels import Column, Probe, assemble, markers_from_pulses
from analytics.nirs.recording import Marker, NirsRecording

MAX_CONDITIONS = 2000


def is_homer(variables: dict[str, Any]) -> bool:
    return "SD" in variables and "d" in variables


def read_homer(variables: dict[str, Any]) -> NirsRecording:
    probe = variables["SD"]
    light = np.asarray(variables["d"], float)
    if light.ndim != 2 or not light.size:
        raise InputError("The Homer file holds no recording: it has no samples.")
    listed = np.atleast_2d(probe.get("MeasList", variables.get("ml", []))).astype(int)
    if listed.shape[1] < 4 or len(listed) != light.shape[1]:
        raise InputError(f"The Homer file has {light.shape[1]} series, which SD.MeasList does not describe.")
    time_s = np.asarray(variables.get("t", []), float).ravel()
    if time_s.size != len(light):
        raise InputError(f"The Homer file has {len(light)} samples but {time_s.size} times.")
    wavelengths_nm = np.asarray(probe.get("Lambda", []), float).ravel()
    if not np.isin(listed[:, 3], np.arange(wavelengths_nm.size) + 1).all():
        raise InputError("The Homer file lacks a wavelength in SD.Lambda.")
    columns = [
        Column(row[0], row[1], wavelengths_nm[row[3] - 1], values)
        for row, values in zip(listed, light.T, strict=True)
    ]
    # Positions on the head, where given, are truer than the flat layout.
    probes = [
        Probe(
            source.get(f"SrcPos{suffix}", []),
            source.get(f"DetPos{suffix}", []),
            str(source.get("SpatialUnit")),
        )
        for source, suffix in [(variables.get("SD3D"), ""), (probe, "3D"), (probe, "")]
        if isinstance(source, dict)
    ]
    return assemble("homer", "intensity", time_s, columns, probes, _read_markers(variables, time_s))


def _read_markers(variables: dict[str, Any], time_s: np.ndarray) -> list[Marker]:
    marks = variables.get("s", [])
    if np.shape(marks)[:1] != time_s.shape:
        return []
    if math.prod(np.shape(marks)[1:]) > MAX_CONDITIONS:
        raise InputError(f"The Homer file has more than {MAX_CONDITIONS:,} conditions.")
    if hasattr(marks, "toarray"):
        marks.check_format()  # Or a wrong index would write outside the array
        marks = marks.toarray()
    marks = np.asarray(marks, float)
    conditions = marks.reshape(time_s.size, -1).T
    names = [str(name) for name in np.atleast_1d(variables.get("CondNames", []))]
    if len(names) != len(conditions):
        names = [str(number + 1) for number in range(len(conditions))]
    # Homer makes a mark negative when it is rejected.
    found = (
        markers_from_pulses(name, column > 0, time_s) for name, column in zip(names, conditions, strict=True)
    )
    return [marker for markers in found for marker in markers]
