"""Readers for fNIRS recordings. The format is recognised from the content."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.formats.content import OFFICE_MARKS, as_ascii, read_start
from analytics.formats.nirs.mapping import MappingNeeded, TableMapping, is_haemoglobin_header
from analytics.formats.nirs.matlab import MATLAB_SIGNATURE, load_matlab
from analytics.formats.nirs.nirx_files import nirx_bundles, nirx_groups
from analytics.nirs.recording import NirsRecording

__all__ = [
    "MappingNeeded",
    "TableMapping",
    "describe_nirs",
    "is_nirs",
    "nirx_groups",
    "read_nirs",
    "read_nirs_recordings",
]

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# What the libraries under the readers raise on a damaged file.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError)


def read_nirs(path: Path | str, mapping: TableMapping | None = None) -> NirsRecording:
    """Read SNIRF, Homer .nirs, a NIRx folder (or a zip of it, or a file in it) or a table of haemoglobin."""
    recordings = read_nirs_recordings(path, mapping)
    if len(recordings) > 1:
        raise InputError(f"This holds {len(recordings)} recordings. Give them one at a time.")
    return recordings[0]


def read_nirs_recordings(
    path: Path | str, mapping: TableMapping | None = None, *, trust_names: bool = True
) -> list[NirsRecording]:
    """Every recording in a file or folder.

    `mapping` says what a table's columns hold. Without one their names do, or `MappingNeeded` is raised.
    """
    try:
        return _read(Path(path), mapping, trust_names)
    except InputError:
        raise
    except DAMAGE as error:
        cause = " ".join(str(error).split())[:120]
        raise InputError(f"The recording is damaged or cut short ({cause}).") from error


def is_nirs(path: Path | str) -> bool:
    """Whether this looks like fNIRS, even if it turns out to be unreadable."""
    path = Path(path)
    try:
        if path.is_dir():
            return bool(nirx_bundles(path))
        start = read_start(path)
        if start.startswith((HDF5_SIGNATURE, MATLAB_SIGNATURE)) or nirx_bundles(path):
            return True
        # Spares other large tables from being decoded.
        if not (start.startswith(OFFICE_MARKS) or re.search(rb"(?i)hb|oxy", as_ascii(start))):
            return False

        from analytics.formats.table import open_grid

        return any(map(is_haemoglobin_header, open_grid(path).head))
    except DAMAGE:
        return False


def describe_nirs(recording: NirsRecording) -> dict[str, Any]:
    known_mm = recording.distance_mm[np.isfinite(recording.distance_mm)]
    wavelengths_nm = recording.wavelengths_nm
    return {
        "kind": "nirs",
        "format": recording.format,
        "measure": recording.measure,
        "samples": recording.samples,
        "rate_hz": recording.rate_hz,
        "duration_s": recording.duration_s,
        "pairs": len(recording.pairs),
        "distance_mm": [float(known_mm.min()), float(known_mm.max())] if known_mm.size else None,
        "wavelengths_nm": [] if wavelengths_nm is None else np.unique(wavelengths_nm).tolist(),
        "markers": dict(sorted(Counter(marker.name for marker in recording.markers).items())),
        "notes": list(recording.notes),
    }


def _read(path: Path, mapping: TableMapping | None, trust_names: bool) -> list[NirsRecording]:
    start = b"" if path.is_dir() else read_start(path, 8)
    if start == HDF5_SIGNATURE:
        from analytics.formats.nirs.snirf import read_snirf

        return read_snirf(path)
    if bundles := nirx_bundles(path):
        from analytics.formats.nirs.nirx import read_nirx

        return list(map(read_nirx, bundles))
    if path.is_dir():
        raise InputError("The folder holds no NIRx recording: there is no .wl1 file in it.")
    if start.startswith(MATLAB_SIGNATURE):
        from analytics.formats.nirs.homer import is_homer, read_homer

        if is_homer(variables := load_matlab(path.read_bytes())):
            return [read_homer(variables)]
    from analytics.formats.nirs.tables import open_columns, read_columns

    columns = open_columns(path)
    if not (mapping or trust_names or columns.format == "shimadzu"):
        raise MappingNeeded("Say what its columns hold, and in which unit.", columns.names, columns.proposal)
    return read_columns(columns, mapping)
