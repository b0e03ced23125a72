"""Finds the files of a BIDS recording: by name, beside it or inherited from the folders above."""

import json
import re
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.formats.content import decode, read_bytes

_NAME = re.compile(r"((?:[a-z]+-[^_.]+_)*)([a-z]+)\.(json|tsv)(\.gz)?")


def entities(path: Path) -> dict[str, str]:
    """{"sub": "01", "task": "read"} for sub-01_task-read_physio.tsv.gz."""
    name = _NAME.fullmatch(path.name)
    return dict(re.findall(r"([a-z]+)-([^_]+)_", name[1])) if name else {}


def has_suffix(path: Path, suffix: str, extension: str) -> bool:
    name = _NAME.fullmatch(path.name)
    return name is not None and (name[2], name[3]) == (suffix, extension)


def applicable(path: Path, suffix: str, extension: str) -> list[Path]:
    """The files with this suffix that apply to `path`, the most specific last."""
    own = entities(path)
    above = list(path.absolute().parents[:4])
    depth = next((i for i, folder in enumerate(above) if folder.name == f"sub-{own.get('sub')}"), -1)
    found = [
        other
        for folder in reversed(above[: depth + 2] if depth >= 0 else above[:1])
        for other in sorted(folder.glob(f"*{suffix}.{extension}*"), key=lambda other: len(entities(other)))
    ]
    return [o for o in found if has_suffix(o, suffix, extension) and entities(o).items() <= own.items()]


def metadata(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for sidecar in applicable(path, suffix, "json"):
        try:
            merged |= json.loads(decode(read_bytes(sidecar)))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{sidecar.name} is not a valid JSON sidecar.") from error
    return merged


def eye_files(path: Path) -> list[Path]:
    """`path` and the same run's other eye: BIDS gives each eye a file."""
    run = entities(path) | {"recording": ""}
    others = (other for other in path.parent.glob("*_physio.tsv*") if has_suffix(other, "physio", "tsv"))
    same_run = (other for other in others if entities(other) | {"recording": ""} == run)
    return sorted({path, *(other for other in same_run if is_eye_tracking(other))})


def is_eye_tracking(path: Path) -> bool:
    return "x_coordinate" in str(metadata(path, "physio").get("Columns"))
