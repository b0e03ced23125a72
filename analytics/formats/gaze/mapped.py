"""Any table of samples or fixations, read through a column mapping."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.formats.gaze.columns import MS_PER_UNIT, eye_samples, for_each_person, one_of
from analytics.formats.gaze.mapping import ColumnMapping, MappingNeededError, propose_mapping
from analytics.formats.gaze.timeline import Timeline, kinds, restarts
from analytics.formats.numbers import is_number
from analytics.formats.table import (
    Grid,
    Table,
    column_key,
    distinct_names,
    find_header,
    likeliest_header,
    table_at,
)
from analytics.gaze.recording import Eye, EyeSamples, Fixations, GazeRecording

PREVIEW_ROWS = 8


def read(grid: Grid, mapping: ColumnMapping | None) -> list[GazeRecording]:
    found = find_header(grid, mapping.columns) if mapping and mapping.columns else None
    header = likeliest_header(grid) if found is None else found
    written = grid.head[header]
    if all(is_number(cell) for cell in written if cell):  # there is no header
        header, written = header - 1, [""] * len(written)
    names = distinct_names(written)
    if len(names) < 2:
        raise InputError(
            "The file is not a recording in a known format, nor a table. See the list of formats."
        )
    fits = mapping is not None and set(map(column_key, mapping.columns)) <= set(map(column_key, names))
    if mapping is None or not fits or mapping.lacks():
        message = "The table is in no known eye-tracker format. Say which columns hold time, x and y."
        if mapping and fits:
            message = f"The column mapping still needs {' and '.join(mapping.lacks())}."
        preview = [(row + [""] * len(names))[: len(names)] for row in grid.head[header + 1 :] if any(row)]
        proposal = mapping if mapping and fits else propose_mapping(names)
        raise MappingNeededError(message, names, preview[:PREVIEW_ROWS], proposal)
    table = table_at(
        grid, header, keep=one_of(mapping.columns), names=names if header < 0 or not any(written) else None
    )
    build = _samples if mapping.rows == "samples" else _fixations
    blank = GazeRecording("Table", mapping.unit or "unknown", device_class=mapping.device_class)
    return for_each_person(table, [mapping.participant], lambda rows: build(blank, rows, mapping))


def _times_ms(table: Table, column: str, unit: str) -> Floats:
    return table.complete_numbers(column) * MS_PER_UNIT[unit]


def _eye(table: Table, mapping: ColumnMapping, x_name: str, y_name: str, pupil_name: str) -> EyeSamples:
    x, y = table.numbers(x_name), table.numbers(y_name)
    seen = (x != mapping.lost_value) | (y != mapping.lost_value)
    if mapping.y_grows_upward:
        y = ({"screen": 1, "px": mapping.screen_height_px}.get(mapping.unit) or 0) - y
    return eye_samples(x, y, table.optional_numbers(pupil_name), seen)


def _trial_of_row(table: Table, mapping: ColumnMapping, t_ms: Floats) -> Indices:
    keys = [table.text(column) for column in (mapping.trial, mapping.stimulus) if column]
    return kinds(*keys) if keys else restarts(t_ms)


def _with_trials(
    recording: GazeRecording, table: Table, mapping: ColumnMapping, timeline: Timeline
) -> GazeRecording:
    names, stimuli = table.optional_text(mapping.trial), table.optional_text(mapping.stimulus)
    return replace(recording, trials=timeline.trials(names, stimuli))


def _samples(blank: GazeRecording, table: Table, mapping: ColumnMapping) -> GazeRecording:
    if mapping.time:
        t_ms = _times_ms(table, mapping.time, mapping.time_unit)
    else:
        t_ms = np.arange(len(table)) * 1000 / (mapping.rate_hz or np.nan)
    timeline = Timeline(t_ms, _trial_of_row(table, mapping, t_ms))
    first = _eye(table, mapping, mapping.x, mapping.y, mapping.pupil)
    eyes: dict[Eye, EyeSamples] = {"combined": first}
    if mapping.right_x:
        eyes = {
            "left": first,
            "right": _eye(table, mapping, mapping.right_x, mapping.right_y, mapping.right_pupil),
        }
    recording = replace(blank, samples=timeline.samples(eyes), declared_rate_hz=mapping.rate_hz)
    return _with_trials(recording, table, mapping, timeline)


def _fixations(blank: GazeRecording, table: Table, mapping: ColumnMapping) -> GazeRecording:
    if mapping.duration:
        duration = _times_ms(table, mapping.duration, mapping.duration_unit or mapping.time_unit)
    else:
        duration = (table.numbers(mapping.end) - table.numbers(mapping.time)) * MS_PER_UNIT[mapping.time_unit]
    if not (duration >= 0).all():
        row = table.row_numbers[int(np.argmin(duration >= 0))]
        raise InputError(f"The fixation in row {row} has no duration, or a negative one.")
    start = (
        _times_ms(table, mapping.time, mapping.time_unit) if mapping.time else np.cumsum(duration) - duration
    )
    timeline = Timeline(start, _trial_of_row(table, mapping, start), end_ms=start + duration)
    gaze = _eye(table, mapping, mapping.x, mapping.y, mapping.pupil)
    fixations = Fixations.of(timeline.t_ms, duration_ms=duration, **vars(gaze))
    recording = replace(blank, fixations=fixations, has_event_times=bool(mapping.time))
    return _with_trials(recording, table, mapping, timeline)
