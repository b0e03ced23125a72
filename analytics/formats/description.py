"""What `readsense inspect` prints about a file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.formats.content import read_start
from analytics.formats.gaze.mapping import ColumnMapping, MappingNeededError
from analytics.formats.gaze.reading import read_all_gaze
from analytics.formats.nirs import describe_nirs, is_nirs, read_nirs
from analytics.formats.word_boxes import are_box_columns, is_ias, read_word_boxes
from analytics.formats.workbook import reusing_workbooks
from analytics.gaze.recording import GazeRecording


@reusing_workbooks()
def describe(path: Path | str, mapping: ColumnMapping | None = None) -> dict[str, Any]:
    """A summary fit for JSON. Raises `InputError` for a file that cannot be imported."""
    path = Path(path)
    # Text is tried as gaze first, so that a large table is not opened twice.
    if (path.is_dir() or b"\0" in read_start(path, 256)) and is_nirs(path):
        return describe_nirs(read_nirs(path))
    if is_ias(path):
        return _describe_word_boxes(path, "Data Viewer IAS")
    try:
        return describe_gaze(read_all_gaze(path, mapping))
    except InputError as error:
        if isinstance(error, MappingNeededError) and are_box_columns(error.columns):
            return _describe_word_boxes(path, "Table")
        return describe_nirs(read_nirs(path)) if is_nirs(path) else _describe_people(path, error)


def _describe_people(path: Path, as_gaze: InputError) -> dict[str, Any]:
    """Raises `as_gaze` unless the file is a table of students."""
    from analytics.formats.lms.gradebook import NoPeopleError
    from analytics.formats.lms.reading import read_gradebook

    if not isinstance(as_gaze, MappingNeededError):
        with suppress(InputError):
            if (found := read_gradebook(path)).lms or found.kind == "roster":
                return found.describe()
        raise as_gaze
    try:
        found = read_gradebook(path)
    except NoPeopleError:
        raise as_gaze from None
    if as_gaze.proposal.x and as_gaze.proposal.y and not found.lms:
        raise as_gaze
    return found.describe()


def _describe_word_boxes(path: Path, name: str) -> dict[str, Any]:
    words = sum(len(text.words) for text in read_word_boxes(path).values())
    return {"kind": "word_boxes", "format": name, "words": words}


def describe_gaze(recordings: Sequence[GazeRecording]) -> dict[str, Any]:
    """Counts are added over the people in a file; the rest is the first person's."""
    first = recordings[0]

    def count(name: str) -> int | None:
        tables = [table for recording in recordings if (table := getattr(recording, name)) is not None]
        return sum(map(len, tables)) if tables else None

    return {
        "kind": "gaze",
        "format": first.format,
        "rate_hz": first.rate_hz and round(first.rate_hz, 2),
        **{name: count(name) for name in ("samples", "fixations", "saccades", "blinks", "trials")},
        "participants": [recording.participant for recording in recordings],
        "eyes": list(first.eyes),
        "unit": first.unit,
        "channels": sorted(first.channels),
        "screen": {name: value for name, value in asdict(first.screen).items() if value is not None},
    }
