"""Tables that scripts write from Tobii's SDKs: Analytics SDK, Pro SDK (and Titta), and E-Prime."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from analytics.formats.gaze.columns import (
    MS_PER_UNIT,
    eye_samples,
    for_each_person,
    is_word,
    sample_time_unit,
)
from analytics.formats.gaze.timeline import Timeline, restarts, runs
from analytics.formats.gaze.tobii import SIDES, is_valid
from analytics.formats.table import Grid, Table, find_header, table_at
from analytics.gaze.recording import Eye, EyeSamples, GazeRecording

TIME_COLUMNS = ("device_time_stamp", "system_time_stamp", "TETTime", "Time", "Timestamp", "RelTimestamp")
POINT = "{eye}_gaze_point_on_display_area"  # in one cell, as "(0.51, 0.43)"


@dataclass(frozen=True)
class _Names:
    """In these, "{eye}" is left or right, and "{e}" its first letter."""

    gaze: str
    pupil: str
    validity: tuple[str, ...]
    one_is_valid: bool = False  # the Pro SDK's flag, against the older codes where 0 is best


DIALECTS: tuple[_Names, ...] = (
    _Names("{e}GazePos2d{axis}", "{e}PupilDm", ("{e}Validity",)),
    _Names("{axis}GazePos{eye}Eye", "DiameterPupil{eye}Eye", ("Validity{eye}Eye",)),
    _Names(
        POINT + "_{axis}",
        "{eye}_pupil_diameter",
        ("{eye}_gaze_point_valid", "{eye}_gaze_point_validity"),
        True,
    ),
)
DIALECTS += (replace(DIALECTS[-1], gaze=POINT),)


def _spell(name: str, eye: str, axis: str = "x") -> str:
    return name.format(eye=eye, e=eye[0], axis=axis)


def header_row(grid: Grid) -> int | None:
    gaze = [_spell(names.gaze, eye) for names in DIALECTS for eye in SIDES]
    return find_header(grid, *([time, name] for time in TIME_COLUMNS for name in gaze))


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    return for_each_person(table_at(grid, header), ("Subject", "participant"), _recording)


def _recording(table: Table) -> GazeRecording:
    clock = table.complete_numbers(*TIME_COLUMNS)
    t_ms = clock * MS_PER_UNIT[sample_time_unit(clock)]
    trial, stimuli = table.optional_text("TrialID", "trial"), table.optional_text("Stimulus")
    timeline = Timeline(t_ms, runs(trial, stimuli, restarts(t_ms)))
    eyes = {
        eye: _eye(table, names, eye)
        for names in DIALECTS
        for eye in SIDES
        if table.find(_spell(names.gaze, eye))
    }
    return GazeRecording(
        format="Tobii SDK",
        unit="screen",
        samples=timeline.samples(eyes),
        trials=timeline.trials(trial, stimuli),
        pupil_unit="mm",
    )


def _eye(table: Table, names: _Names, eye: Eye) -> EyeSamples:
    if names.gaze == POINT:
        pair = (
            table.text(_spell(POINT, eye)).str.extract_groups(r"([^\s(\[,]+),\s*([^\s)\]]+)").struct.unnest()
        )
        x, y = pair.cast(pl.Float64, strict=False).to_numpy().T
    else:
        x, y = (table.numbers(_spell(names.gaze, eye, axis)) for axis in "xy")
    codes = table.optional_text(*(_spell(name, eye) for name in names.validity))
    valid = ~is_word(codes, "0", "0.0", "0,0", "false") if names.one_is_valid else is_valid(codes)
    lost = np.logical_and(x == -1, y == -1)
    return eye_samples(x, y, table.optional_numbers(_spell(names.pupil, eye)), valid & ~lost)
