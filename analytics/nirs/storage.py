"""A recording as one NumPy archive: arrays beside a JSON header, with no pickle."""

import json
from pathlib import Path
from typing import IO, Any

import numpy as np

from analytics.errors import InputError
from analytics.nirs.recording import Marker, NirsRecording

FORMAT_VERSION = 1


def save_recording(recording: NirsRecording, file: IO[bytes]) -> None:
    fields: dict[str, Any] = vars(recording)
    arrays: dict[str, Any] = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    header = {name: value for name, value in fields.items() if name not in arrays}
    np.savez(file, header=json.dumps({"version": FORMAT_VERSION, **header}), **arrays)


def load_recording(file: IO[bytes] | Path) -> NirsRecording:
    with np.load(file, allow_pickle=False) as archive:
        fields = dict(archive)
    fields |= json.loads(fields.pop("header").item())
    if (version := fields.pop("version")) > FORMAT_VERSION:
        raise InputError(f"This recording was stored by a newer ReadSense (format {version}).")
    fields["markers"] = [Marker(*marker) for marker in fields["markers"]]
    fields |= {name: tuple(fields[name]) for name in ("pairs", "markers", "notes")}
    return NirsRecording(**fields)
