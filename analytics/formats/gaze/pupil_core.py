"""Pupil Player's exports, in old and new column names, for the scene camera or a marked surface."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.formats.content import sibling
from analytics.formats.gaze.columns import eye_samples, mean_of, messages
from analytics.formats.gaze.companions import PUPIL_CORE
from analytics.formats.gaze.timeline import first_rows, in_time_order, kinds, whole_trial
from analytics.formats.table import Grid, Table, find_header, open_grid, table_at
from analytics.gaze.recording import Blinks, Fixations, GazeRecording, Samples

FORMAT = "Pupil Core"
MIN_CONFIDENCE = 0.6  # Pupil Labs' own threshold for usable data
MAX_PUPIL_GAP_MS = 50
TIME_COLUMNS = ("gaze_timestamp", "pupil_timestamp", "timestamp", "world_timestamp")


def header_row(grid: Grid) -> int | None:
    return find_header(
        grid,
        *([time, "confidence", "norm_pos_x", "norm_pos_y"] for time in TIME_COLUMNS),
        ["gaze_timestamp", "x_norm", "y_norm"],
        ["start_timestamp", "duration", "norm_pos_x"],
        ["start_timestamp", "duration", "end_timestamp", "start_frame_index"],
    )


def companions(path: Path) -> dict[str, Path]:
    """The exports that belong to a gaze_positions file."""
    found = {kind: sibling(path, "gaze_positions", kind) for kind in PUPIL_CORE}
    return {kind: other for kind, other in found.items() if other}


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    table = table_at(grid, header, keep=_is_light)
    if table.find("diameter", "ellipse_center_x"):
        raise InputError("This Pupil Core file holds pupils, not gaze. Upload it with gaze_positions.csv.")
    on_surface = table.find("on_surf", "on_srf")
    recording = GazeRecording(FORMAT, "screen" if on_surface else "scene", participant=_participant(path))
    if table.find("start_timestamp"):
        events = _fixations(table) if table.find("norm_pos_x") else _blinks(table)
        trials = whole_trial(events.start_ms, events.end_ms)
        if isinstance(events, Fixations):
            return [replace(recording, fixations=events, trials=trials)]
        return [replace(recording, blinks=events, trials=trials)]

    beside = {kind: _companion(other) for kind, other in companions(path).items()}
    t_ms = table.complete_numbers(*TIME_COLUMNS) * 1000
    pupil = _pupil_mm(beside.get("pupil_positions"), t_ms)
    gaze = eye_samples(*_position(table), pupil, ~(table.optional_numbers("confidence") < MIN_CONFIDENCE))
    fixations = _fixations(beside["fixations"]) if "fixations" in beside else None
    notes = beside.get("annotations")
    recording = replace(
        recording,
        # A fixation may begin just before the exported stretch.
        trials=whole_trial(np.append(t_ms, fixations.start_ms[0]) if fixations else t_ms),
        samples=in_time_order(Samples(t_ms, {"combined": gaze})),
        fixations=fixations,
        blinks=_blinks(beside["blinks"]) if "blinks" in beside else None,
        messages=messages(notes.numbers("timestamp") * 1000, notes.text("label")) if notes else (),
        pupil_unit="mm",
    )
    return [recording]


def _is_light(name: str) -> bool:
    """Leaves out the columns that list every sample behind a row."""
    return name.lower() not in ("base_data", "filter_response")


def _companion(path: Path) -> Table:
    grid = open_grid(path)
    return table_at(grid, header_row(grid) or 0, keep=_is_light)


def _participant(path: Path) -> str:
    """From "P01_gaze_positions.csv", or else from "P01/exports/000/gaze_positions.csv"."""
    prefix, *rest = re.split(r"(?i)[-_ ]?(?:gaze_positions|fixations|blinks)", path.name)
    if prefix:
        return prefix if rest else ""
    folders = [folder.name for folder in path.absolute().parents[:4]]
    return next((name for name in folders if not re.fullmatch(r"\d{3}|exports|surfaces", name)), "")


def _position(table: Table) -> tuple[Floats, Floats]:
    """Pupil's origin is at the bottom."""
    return table.numbers("norm_pos_x", "x_norm"), 1 - table.numbers("norm_pos_y", "y_norm")


def _fixations(table: Table) -> Fixations:
    start_ms = table.complete_numbers("start_timestamp") * 1000
    once = first_rows(kinds(start_ms))  # a surface export repeats a fixation for every video frame
    duration = table.numbers("duration")[once]
    x, y = _position(table)
    in_seconds = (duration < 20).all()  # as early versions wrote them
    return Fixations.of(
        start_ms[once], duration_ms=duration * (1000 if in_seconds else 1), x=x[once], y=y[once]
    )


def _blinks(table: Table) -> Blinks:
    return Blinks.of(
        table.complete_numbers("start_timestamp") * 1000, duration_ms=table.numbers("duration") * 1000
    )


def _pupil_mm(table: Table | None, t_ms: Floats) -> Floats:
    """Each eye camera has its own clock ticks, so its diameters are interpolated to the gaze samples."""
    eyes = [t_ms * np.nan]
    for rows in table.groups(table.require("eye_id", "id")).values() if table else ():
        own_ms, size = rows.numbers(*TIME_COLUMNS) * 1000, rows.optional_numbers("diameter_3d")
        good = np.flatnonzero(
            (size > 0) & (rows.numbers("confidence") >= MIN_CONFIDENCE) & np.isfinite(own_ms)
        )
        if len(good):
            good = good[np.argsort(own_ms[good])]
            following = own_ms[good][np.minimum(np.searchsorted(own_ms[good], t_ms), len(good) - 1)]
            near = abs(following - t_ms) <= MAX_PUPIL_GAP_MS
            eyes.append(np.where(near, np.interp(t_ms, own_ms[good], size[good]), np.nan))
    return mean_of(*eyes)
