"""Fixation reports from SR Research's Data Viewer, whichever columns were ticked."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from analytics.arrays import Floats, Indices, Texts
from analytics.formats.gaze.columns import for_each_person, is_word, labels, positive
from analytics.formats.gaze.eyelink_trials import stimulus_among
from analytics.formats.gaze.timeline import Timeline, kinds, restarts
from analytics.formats.table import Grid, Table, find_header, table_at
from analytics.gaze.recording import Blinks, Fixations, GazeRecording, Saccades

PARTICIPANT_COLUMNS = ("RECORDING_SESSION_LABEL", "DATA_FILE", "Session_Name_")
_BUILT_IN = re.compile(
    r"(?i)(CURRENT|NEXT|PREVIOUS|IP|VIDEO)[_ .]|RECORDING.SESSION.LABEL|EYE.USED|DATA.FILE"
)
_AREA_BOX = r"(?i)RECTANGLE" + r",\s+(-?[\d.]+)" * 4


def header_row(grid: Grid) -> int | None:
    return find_header(grid, ["CURRENT_FIX_DURATION"], ["CURRENT_FIX_START", "CURRENT_FIX_END"])


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    return for_each_person(table_at(grid, header), PARTICIPANT_COLUMNS, _recording)


def _recording(table: Table) -> GazeRecording:
    start, duration = _start_ms(table), table.optional_numbers("CURRENT_FIX_DURATION")
    duration = np.where(np.isnan(duration), table.optional_numbers("CURRENT_FIX_END") - start, duration)
    is_fixation = np.isfinite(duration)  # a trial without fixations still gets a row
    table, start, duration = table.filter(is_fixation), start[is_fixation], duration[is_fixation]

    side = "NEXT" if _has_saccades(table, "NEXT") else "PREVIOUS"
    saccade_ms = table.optional_numbers(f"{side}_SAC_DURATION")
    before, after = (0, np.nan_to_num(saccade_ms)) if side == "NEXT" else (np.nan_to_num(saccade_ms), 0)
    has_times = bool(np.isfinite(start).all())
    trial_of_row = _trial_of_row(table, start if has_times else None)
    if not has_times:
        start = np.cumsum(before + duration + after) - duration - after
    timeline = Timeline(start - before, trial_of_row, end_ms=start + duration + np.maximum(after, 0.5))
    start = start + timeline.shift_ms
    eye = _eye(table)
    saccade_start = start + duration if side == "NEXT" else start - before
    variables = _variables(table, timeline.first_rows)
    stimuli = pl.Series([stimulus_among(own) for own in variables])[trial_of_row]
    return GazeRecording(
        format="Data Viewer fixation report",
        unit="px",
        fixations=_fixations(table, start, duration, eye),
        saccades=_saccades(table, side, saccade_start, eye),
        blinks=_blinks(table, side, saccade_start, start + duration, eye),
        trials=timeline.trials(table.optional_text("TRIAL_INDEX", "TRIAL_LABEL"), stimuli, variables),
        has_event_times=has_times,
    )


def _start_ms(table: Table) -> Floats:
    if table.find("CURRENT_FIX_START"):
        return table.numbers("CURRENT_FIX_START")
    if table.find("CURRENT_FIX_END"):
        return table.numbers("CURRENT_FIX_END") - table.numbers("CURRENT_FIX_DURATION")
    label = table.optional_text("CURRENT_FIX_LABEL")  # "Fixation: 264 ms"
    return label.str.extract(r"(?i):\s*(-?[0-9]+)\s*ms").cast(pl.Float64).to_numpy()


def _trial_of_row(table: Table, start_ms: Floats | None) -> Indices:
    if column := table.find("TRIAL_INDEX", "TRIAL_LABEL", "TRIAL_START_TIME"):
        return kinds(table.text(column))
    order = table.optional_numbers("CURRENT_FIX_INDEX") if start_ms is None else start_ms
    return restarts(order, tolerance_ms=0)


def _text(table: Table, name: str) -> pl.Series:
    return table.optional_text(name).replace(".", "")


def _eye(table: Table) -> Texts:
    used = table.optional_text("EYE_USED")
    return np.select([is_word(used, "left"), is_word(used, "right")], ["left", "right"], "combined")


def _variables(table: Table, first_rows: Indices) -> list[dict[str, str]]:
    own = [name for name in table.columns if not _BUILT_IN.match(name)]
    rows = table.frame[first_rows].iter_rows(named=True)
    return [{name: row[name] for name in own if row[name] not in (None, ".")} for row in rows]


def _fixations(table: Table, start_ms: Floats, duration_ms: Floats, eye: Texts) -> Fixations:
    area_id = table.optional_numbers("CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_INDEX")
    label = labels(table.optional_text("CURRENT_FIX_INTEREST_AREA_LABEL"))
    box = table.optional_text("CURRENT_FIX_INTEREST_AREA_DATA").str.extract_groups(_AREA_BOX).struct.unnest()
    left, top, right, bottom = box.cast(pl.Float64, strict=False).to_numpy().T
    return Fixations.of(
        start_ms,
        eye=eye,
        duration_ms=duration_ms,
        x=table.optional_numbers("CURRENT_FIX_X"),
        y=table.optional_numbers("CURRENT_FIX_Y"),
        pupil=positive(table.optional_numbers("CURRENT_FIX_PUPIL")),
        area_id=area_id,
        area_label=np.where(np.isnan(area_id) & (label == "."), "", label),  # in an area, "." is a full stop
        area_left=left,
        area_top=top,
        area_right=right,
        area_bottom=bottom,
    )


def _has_saccades(table: Table, side: str) -> bool:
    return bool(table.find(*(f"{side}_SAC_{name}" for name in ("AMPLITUDE", "DURATION", "DIRECTION"))))


def _saccades(table: Table, side: str, start_ms: Floats, eye: Texts) -> Saccades | None:
    if not _has_saccades(table, side):
        return None
    names = {
        "duration_ms": "DURATION",
        "amplitude_deg": "AMPLITUDE",
        "peak_velocity_deg_s": "PEAK_VELOCITY",
        "mean_velocity_deg_s": "AVG_VELOCITY",
        **{name: name for name in ("start_x", "start_y", "end_x", "end_y")},
    }
    columns = {ours: table.optional_numbers(f"{side}_SAC_{theirs}") for ours, theirs in names.items()}
    direction = labels(_text(table, f"{side}_SAC_DIRECTION").str.to_lowercase())
    made = np.isfinite(list(columns.values())).any(axis=0) | (direction != "")
    chosen = {name: values[made] for name, values in columns.items()}
    return Saccades.of(start_ms[made], eye=eye[made], direction=direction[made], **chosen)


def _blinks(
    table: Table, side: str, saccade_ms: Floats, fixation_end_ms: Floats, eye: Texts
) -> Blinks | None:
    """A report gives no more than the saccade that a blink fell in, so the blink starts with it."""
    duration = table.optional_numbers(f"{side}_SAC_BLINK_DURATION")
    if table.find(f"{side}_SAC_CONTAINS_BLINK", f"{side}_SAC_BLINK_DURATION"):
        blinked = is_word(table.optional_text(f"{side}_SAC_CONTAINS_BLINK"), "true", "1") | (duration > 0)
        return Blinks.of(saccade_ms[blinked], eye=eye[blinked], duration_ms=duration[blinked])
    if table.find("CURRENT_FIX_BLINK_AROUND"):
        blinked = is_word(table.text("CURRENT_FIX_BLINK_AROUND"), "after", "both")
        return Blinks.of(fixation_end_ms[blinked], eye=eye[blinked])
    return None
