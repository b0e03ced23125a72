"""SMI sample exports: the IDF Converter's and BeGaze's older layout, and BeGaze's "Raw Data"."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import group_means
from analytics.formats.content import sibling
from analytics.formats.gaze import columns, smi_events
from analytics.formats.gaze.timeline import Timeline, first_rows, restarts, runs
from analytics.formats.table import Grid, Table, find_header, open_grid, table_at
from analytics.gaze.recording import Blinks, Eye, EyeSamples, Fixations, GazeRecording, Saccades

SIDES: dict[Eye, str] = {"left": "Left", "right": "Right", "combined": "Binocular"}
GAZE = ("{s} POR {axis} [px]", "Point of Regard {side} {axis} [px]")
PUPIL_MM = ("{s} Mapped Diameter [mm]", "{s} Pupil Diameter [mm]", "Pupil Diameter {side} [mm]")
PUPIL_PX = ("{s} Dia X [px]", "{s} Dia [px]", "Pupil Size {side} X [px]")
LABEL = ("{s} Event Info", "Category {side}")
TIME_US, TIME_MS = "Time", "RecordingTime [ms]"


def _spell(names: tuple[str, ...], eye: Eye, axis: str = "X") -> list[str]:
    return [name.format(s=SIDES[eye][0], side=SIDES[eye], axis=axis) for name in names]


def header_row(grid: Grid) -> int | None:
    gaze = [name for eye in SIDES for name in _spell(GAZE, eye)]
    return find_header(grid, *([time, name] for time in (TIME_US, TIME_MS) for name in gaze))


def events_file(path: Path) -> Path | None:
    return sibling(path, "Samples", "Events")


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    recordings = columns.for_each_person(table_at(grid, header), ["Participant"], _recording)
    if len(recordings) == 1 and (other := events_file(path)):
        events_grid = open_grid(other)
        if (events_header := smi_events.header_row(events_grid)) is not None:
            [events] = smi_events.read(other, events_grid, events_header)
            return [
                replace(
                    recordings[0], fixations=events.fixations, saccades=events.saccades, blinks=events.blinks
                )
            ]
    return recordings


def _recording(everything: Table) -> GazeRecording:
    is_message = columns.is_word(everything.optional_text("Type"), "msg")
    is_sample = ~is_message & columns.is_word(everything.optional_text("Category Group"), "", "eye")
    all_ms = everything.numbers(TIME_MS) if everything.find(TIME_MS) else everything.numbers(TIME_US) / 1000
    table, t_ms = everything.filter(is_sample), all_ms[is_sample]
    trial, stimuli = table.optional_text("Trial"), table.optional_text("Stimulus")
    timeline = Timeline(t_ms, runs(trial, stimuli, restarts(t_ms)))
    sides = [eye for eye in SIDES if table.find(*_spell(GAZE, eye))]
    in_mm = any(table.find(*_spell(PUPIL_MM, eye)) for eye in SIDES)
    eyes = {eye: _eye(table, eye, PUPIL_MM if in_mm else PUPIL_PX) for eye in sides[:2]}
    message_ms = (all_ms + timeline.shift_ms[np.maximum(np.cumsum(is_sample) - 1, 0)])[is_message]
    texts = everything.optional_text(*everything.columns[3:4]).filter(is_message)
    return replace(
        smi_events.described(list(table.preamble)),
        samples=timeline.samples(eyes),
        trials=timeline.trials(trial, stimuli),
        messages=columns.messages(message_ms, smi_events.message_texts(texts)),
        pupil_unit="mm" if in_mm else "diameter",
        **_events(table, timeline, eyes),
    )


def _eye(table: Table, eye: Eye, pupil_names: tuple[str, ...]) -> EyeSamples:
    x, y = (table.numbers(*_spell(GAZE, eye, axis)) for axis in "XY")
    sides: list[Eye] = ["left", "right"] if eye == "combined" else [eye]
    pupils = (columns.positive(table.optional_numbers(*_spell(pupil_names, side))) for side in sides)
    return columns.eye_samples(x, y, columns.mean_of(*pupils), (x != 0) | (y != 0))


def _events(table: Table, timeline: Timeline, eyes: dict[Eye, EyeSamples]) -> dict[str, Any]:
    """From the label that BeGaze puts on each sample."""
    fixations, saccades, blinks = [], [], []
    for eye, gaze in eyes.items():
        label: pl.Series = table.optional_text(*_spell(LABEL, eye)).str.to_lowercase()
        label = label.replace("visual intake", "fixation")
        if not label.is_in(["fixation", "saccade", "blink"]).any():
            continue
        run, duration = columns.labelled_runs(timeline.t_ms, timeline.trial_of_row, label)
        first = first_rows(run)
        last = np.append(first[1:], len(run)) - 1
        start, kind = timeline.t_ms[first], label[first].to_numpy()
        means = {name: group_means(values, run) for name, values in vars(gaze).items()}
        ends = {
            "start_x": gaze.x[first],
            "start_y": gaze.y[first],
            "end_x": gaze.x[last],
            "end_y": gaze.y[last],
        }
        order = np.argsort(start, kind="stable")
        fixations.append(
            Fixations.of(start, eye=eye, duration_ms=duration, **means)[kind[order] == "fixation"]
        )
        saccades.append(Saccades.of(start, eye=eye, duration_ms=duration, **ends)[kind[order] == "saccade"])
        blinks.append(Blinks.of(start, eye=eye, duration_ms=duration)[kind[order] == "blink"])
    return {
        "fixations": columns.joined(fixations),
        "saccades": columns.joined(saccades),
        "blinks": columns.joined(blinks),
    }
