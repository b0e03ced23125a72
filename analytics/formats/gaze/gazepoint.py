"""Gazepoint Analysis exports: "all_gaze" (a row per sample) and "fixations" (a row per fixation)."""

import re
from pathlib import Path

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.errors import InputError
from analytics.formats.gaze.columns import eye_samples, labelled_runs, mean_of, messages, positive
from analytics.formats.gaze.timeline import Timeline, first_rows, kinds, restarts, runs
from analytics.formats.table import Grid, Table, find_header, table_at
from analytics.gaze.recording import Blinks, Eye, EyeSamples, Fixations, GazeRecording, Samples


def header_row(grid: Grid) -> int | None:
    return find_header(grid, ["FPOGX", "FPOGY"], ["BPOGX", "BPOGY"])


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    table = table_at(grid, header)
    # The column's name holds the start date: "TIME(2022/09/19 13:34:49.156)".
    time = next((name for name in table.columns if re.match(r"(?i)TIME($|[^a-z])", name)), "TIME")
    t_ms = table.complete_numbers(time) * 1000
    stimuli = table.optional_text("MEDIA_NAME")
    trial_of_row = runs(table.optional_text("MEDIA_ID"), stimuli, restarts(t_ms))
    fixation_ids = table.optional_numbers("FPOGID")
    in_fixation = np.isfinite(fixation_ids) & (table.optional_numbers("FPOGV") != 0)
    # A fixation grows over its rows; the last of them has its whole duration.
    backward = np.flatnonzero(in_fixation)[::-1]
    last_rows = backward[first_rows(kinds(trial_of_row[backward], fixation_ids[backward]))]
    has_samples = len(last_rows) < len(table)
    start_ms = table.optional_numbers("FPOGS") * 1000
    duration_ms = table.optional_numbers("FPOGD") * 1000
    start_ms = np.where(np.isnan(start_ms), t_ms - duration_ms, start_ms)
    timeline = Timeline(t_ms, trial_of_row) if has_samples else Timeline(start_ms, trial_of_row, t_ms + 0.5)
    t_ms, start_ms = t_ms + timeline.shift_ms, start_ms + timeline.shift_ms

    in_mm = bool(table.find("LPMM", "RPMM"))
    pupils = {side: _pupil(table, side, in_mm) for side in "LR"}
    fixations = None
    if table.find("FPOGID") and np.isfinite(start_ms[last_rows]).all():
        x, y = table.numbers("FPOGX"), table.numbers("FPOGY")
        columns = {"duration_ms": duration_ms, "x": x, "y": y, "pupil": mean_of(*pupils.values())}
        fixations = Fixations.of(start_ms[last_rows], **{name: c[last_rows] for name, c in columns.items()})
    user = table.optional_text("USER")
    changes = first_rows(runs(user))
    recording = GazeRecording(
        format="Gazepoint",
        unit="screen",
        samples=timeline.samples(_eyes(table, pupils)) if has_samples else Samples(),
        fixations=fixations,
        blinks=_blinks(table, t_ms, trial_of_row, has_samples) if table.find("BKID") else None,
        trials=timeline.trials(stimuli=stimuli),
        messages=messages(t_ms[changes], user[changes]),
        pupil_unit="mm" if in_mm else "diameter",
    )
    return [recording]


def _pupil(table: Table, side: str, in_mm: bool) -> Floats:
    size, valid = (f"{side}PMM", f"{side}PMMV") if in_mm else (f"{side}PD", f"{side}PV")
    return positive(table.optional_numbers(size) * (table.optional_numbers(valid) != 0))


def _eyes(table: Table, pupils: dict[str, Floats]) -> dict[Eye, EyeSamples]:
    def point(prefix: str, pupil: Floats) -> EyeSamples:
        x, y = table.numbers(f"{prefix}POGX"), table.numbers(f"{prefix}POGY")
        return eye_samples(x, y, pupil, table.optional_numbers(f"{prefix}POGV") != 0)

    if table.find("LPOGX") and table.find("RPOGX"):
        return {"left": point("L", pupils["L"]), "right": point("R", pupils["R"])}
    if not table.find("BPOGX"):
        raise InputError("The Gazepoint export has no BPOGX and BPOGY columns. Export it with them.")
    return {"combined": point("B", mean_of(*pupils.values()))}


def _blinks(table: Table, t_ms: Floats, trial_of_row: Indices, has_samples: bool) -> Blinks:
    ids = table.numbers("BKID")
    run, run_ms = labelled_runs(t_ms, trial_of_row, ids)
    first = first_rows(kinds(trial_of_row, ids))
    first = first[ids[first] > 0]
    duration = run_ms[run[first]] if has_samples else positive(table.optional_numbers("BKDUR")[first] * 1000)
    return Blinks.of(t_ms[first], duration_ms=duration)
