"""Recognises a gaze file's format from its content, and reads it."""

import re
from dataclasses import replace
from pathlib import Path

from analytics.errors import InputError
from analytics.formats.content import read_start
from analytics.formats.gaze import (
    bids,
    bids_files,
    data_viewer,
    eyelink,
    gazepoint,
    mapped,
    pupil_core,
    smi_events,
    smi_samples,
    tobii_pro_lab,
    tobii_sdk,
    tobii_studio,
)
from analytics.formats.gaze.mapping import ColumnMapping
from analytics.formats.table import open_grid
from analytics.gaze.recording import GazeRecording

# Each has `header_row(grid)`, which is None for another's table, and `read(path, grid, header)`.
TABLE_READERS = (
    data_viewer,
    tobii_pro_lab,
    tobii_studio,
    tobii_sdk,
    gazepoint,
    pupil_core,
    smi_samples,
    smi_events,
)

_NOT_THE_PERSON = re.compile(
    r"(?i)([-_ ](all.gaze|fixations|all.data|fixation.data|samples|events))?(\.[a-z]{3,8})?(\.gz)?$"
)


def read_all_gaze(path: Path | str, mapping: ColumnMapping | None = None) -> list[GazeRecording]:
    """One recording for each person in the file. Where the file names nobody, its own name is the code.

    `mapping` is used only for a table in no known format; without one that fits, such a table raises
    `MappingNeededError`.
    """
    path = Path(path)
    fallback = _NOT_THE_PERSON.sub("", path.name, count=1) or path.name
    return [replace(found, participant=found.participant or fallback) for found in _read(path, mapping)]


def read_gaze(path: Path | str, mapping: ColumnMapping | None = None) -> GazeRecording:
    """The recording in a file that holds one person."""
    recordings = read_all_gaze(path, mapping)
    if len(recordings) > 1:
        codes = ", ".join(recording.participant for recording in recordings[:3])
        raise InputError(f"The file holds {len(recordings)} people, among them {codes}. Use read_all_gaze.")
    return recordings[0]


def _read(path: Path, mapping: ColumnMapping | None) -> list[GazeRecording]:
    start = read_start(path)
    if eyelink.is_edf(start):
        raise InputError(eyelink.EDF_ADVICE)
    if eyelink.is_asc(start):
        return [eyelink.read(path)]
    if bids.is_bids(path):
        return [bids.read(path)]
    if path.suffix == ".json" or bids_files.has_suffix(path, "physioevents", "tsv"):
        raise InputError(
            "This file is not a recording. If it is a BIDS sidecar, give its _physio.tsv.gz file."
        )
    grid = open_grid(path)
    for reader in TABLE_READERS:
        if (header := reader.header_row(grid)) is not None:
            return reader.read(path, grid, header)
    return mapped.read(grid, mapping)
