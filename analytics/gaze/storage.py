"""One participant's recording as a file: a NumPy .npz archive of arrays, with the rest as JSON inside it."""

import json
import zipfile
from dataclasses import asdict, fields
from pathlib import Path
from typing import IO, Any

import numpy as np

from analytics.errors import InputError
from analytics.gaze.recording import (
    Blinks,
    EyeSamples,
    Fixations,
    GazeRecording,
    Message,
    Saccades,
    Samples,
    Screen,
    Trial,
)

VERSION = 1
EVENT_TABLES = {"fixations": Fixations, "saccades": Saccades, "blinks": Blinks}


def save_recording(recording: GazeRecording, file: Path | IO[bytes]) -> None:
    if isinstance(file, Path):  # NumPy would add ".npz" to the name
        with file.open("wb") as opened:
            return save_recording(recording, opened)
    about = {field.name: getattr(recording, field.name) for field in fields(recording)}
    samples = about.pop("samples")
    tables = {**samples.eyes, **{name: about.pop(name) for name in EVENT_TABLES}}
    arrays: dict[str, Any] = {
        f"{name}.{column}": values
        for name, table in tables.items()
        if table is not None
        for column, values in vars(table).items()
    }
    text = json.dumps({"version": VERSION, "eyes": list(samples.eyes), **about}, default=_plain)
    np.savez(
        file, about=np.frombuffer(text.encode(), np.uint8), t_ms=samples.t_ms, allow_pickle=False, **arrays
    )
    return None


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else asdict(value)


def load_recording(file: Path | IO[bytes]) -> GazeRecording:
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return load_recording(opened)
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return _recording(dict(archive))
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError("The stored recording is damaged. Import its original file again.") from error


def _recording(arrays: dict[str, Any]) -> GazeRecording:
    about = json.loads(arrays["about"].tobytes())
    if (version := about.pop("version")) > VERSION:
        raise InputError(
            f"The recording was stored by a newer ReadSense (format {version}). Upgrade to open it."
        )

    def columns(table: str) -> dict[str, Any]:
        return {
            name.partition(".")[2]: values for name, values in arrays.items() if name.startswith(f"{table}.")
        }

    eyes = {eye: EyeSamples(**columns(eye)) for eye in about.pop("eyes")}
    about |= {name: kind(**columns(name)) for name, kind in EVENT_TABLES.items() if columns(name)}
    about["screen"] = Screen(**about["screen"])
    about["trials"] = tuple(Trial(**trial) for trial in about["trials"])
    about["messages"] = tuple(Message(**message) for message in about["messages"])
    return GazeRecording(samples=Samples(arrays["t_ms"], eyes), **about)


def stored_device_class(file: IO[bytes]) -> str:
    """Without loading the samples."""
    with np.load(file, allow_pickle=False) as archive:
        return json.loads(archive["about"].tobytes())["device_class"]
