"""SMI event exports from BeGaze or the IDF Event Detector: each kind of row has a header of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from analytics.formats.gaze import columns
from analytics.formats.gaze.timeline import Timeline, kinds
from analytics.formats.grid import Row
from analytics.formats.table import Grid, Table, column_key, find_header, table_at
from analytics.gaze.recording import Blinks, Fixations, GazeRecording, Saccades, Screen

FORMAT = "SMI"
MAX_WIDTH = 64
FIXATION_COLUMNS = {"x": "Location X", "y": "Location Y", "pupil": "Avg. Pupil Size X"}
SACCADE_COLUMNS = {
    "start_x": "Start Loc.X",
    "start_y": "Start Loc.Y",
    "end_x": "End Loc.X",
    "end_y": "End Loc.Y",
    "amplitude_deg": "Amplitude",
    "peak_velocity_deg_s": "Peak Speed",
    "mean_velocity_deg_s": "Average Speed",
}


def header_row(grid: Grid) -> int | None:
    return find_header(grid, ["Event Type", "Trial", "Number", "Start"])


def described(preamble: list[Row]) -> GazeRecording:
    """An empty recording with what the lines at the top of any SMI export say."""
    above = columns.settings(preamble)

    def sizes(name: str, count: int) -> list[float | None]:
        return columns.sizes_in(above.get(column_key(name), ""), count)

    screen = (
        sizes("Calibration Area", 2) + sizes("Stimulus Dimension [mm]", 2) + sizes("Head Distance [mm]", 1)
    )
    return GazeRecording(
        format=FORMAT,
        unit="px",
        participant=above.get("subject", ""),
        screen=Screen(*screen),
        declared_rate_hz=sizes("Sample Rate", 1)[0],
        pupil_unit="diameter",
    )


def message_texts(cells: pl.Series) -> pl.Series:
    return cells.str.replace(r"(?i)^#\s*Message:\s*", "")


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    shared = list(map(column_key, grid.head[header])).index("start") + 1
    names = [*grid.head[header][:shared], "End", "Duration"]
    everything = table_at(grid, header, names=names + [str(i) for i in range(len(names), MAX_WIDTH)])
    kind = everything.text("Event Type").str.to_lowercase()
    table = everything.filter(kind.str.contains(r"^(fixation|saccade|blink)( [lrb])?$"))
    start_ms, duration_ms = table.numbers("Start") / 1000, table.numbers("Duration") / 1000
    timeline = Timeline(start_ms, kinds(table.text("Trial")), end_ms=start_ms + duration_ms)
    event = table.text("Event Type").str.to_lowercase()
    eye = np.select([event.str.ends_with(" l"), event.str.ends_with(" r")], ["left", "right"], "combined")

    def of_kind(word: str, wanted: dict[str, str]) -> dict[str, np.ndarray]:
        own = event.str.starts_with(word).to_numpy()
        found = _named_columns(grid, table.filter(own), wanted)
        return {"start_ms": timeline.t_ms[own], "duration_ms": duration_ms[own], "eye": eye[own], **found}

    notes = everything.filter(kind == "userevent")
    shift_ms = dict(zip(table.text("Trial"), timeline.shift_ms.tolist(), strict=True))
    note_ms = notes.numbers("Start") / 1000 + [shift_ms.get(trial, 0) for trial in notes.text("Trial")]
    texts = notes.frame.select(
        pl.concat_str(notes.columns[shared:], separator=",", ignore_nulls=True)
    ).to_series()
    stimulus = columns.settings(grid.head[:header]).get("stimulus", "")
    trials = timeline.trials(table.text("Trial"))
    recording = replace(
        described(grid.head[:header]),
        fixations=Fixations.of(**of_kind("fixation", FIXATION_COLUMNS)),
        saccades=Saccades.of(**of_kind("saccade", SACCADE_COLUMNS)),
        blinks=Blinks.of(**of_kind("blink", {})),
        trials=(replace(trials[0], stimulus=stimulus),) if len(trials) == 1 else trials,
        messages=columns.messages(note_ms, message_texts(texts.fill_null(""))),
    )
    return [recording]


def _named_columns(grid: Grid, rows: Table, wanted: dict[str, str]) -> dict[str, np.ndarray]:
    header = find_header(grid, ["Event Type", *list(wanted.values())[:1]])
    keys = [] if header is None else [column_key(name) for name in grid.head[header][:MAX_WIDTH]]
    found = {ours: keys.index(column_key(name)) for ours, name in wanted.items() if column_key(name) in keys}
    return {ours: rows.numbers(rows.columns[position]) for ours, position in found.items()}
