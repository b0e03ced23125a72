"""BIDS eye tracking: a headerless _physio.tsv.gz per eye, described by JSON sidecars."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from analytics.arrays import Floats, Indices, span_means
from analytics.errors import InputError
from analytics.formats.gaze import bids_files, columns
from analytics.formats.gaze.timeline import Timeline, whole_trial
from analytics.formats.table import Table, open_grid, read_table, table_at
from analytics.gaze.recording import (
    Blinks,
    Eye,
    EyeSamples,
    Fixations,
    GazeRecording,
    Saccades,
    Samples,
    Screen,
    Trial,
    Unit,
)

Sidecar = TypeVar("Sidecar")
Names = Annotated[list[str], msgspec.Meta(min_length=1)]

EYES: dict[str, Eye] = {"left": "left", "right": "right"}
UNITS: dict[str, Unit] = {"pixel": "px", "px": "px", "deg": "deg", "degree": "deg", "°": "deg"}
TIME_UNITS = {
    "s": "s",
    "second": "s",
    "ms": "ms",
    "millisecond": "ms",
    "us": "us",
    "μs": "us",
    "microsecond": "us",
    "ns": "ns",
}
MAX_SCREEN_M = 1000


class _Column(msgspec.Struct):
    Units: str = ""


class _Physio(msgspec.Struct):
    Columns: Names
    SamplingFrequency: Annotated[float, msgspec.Meta(gt=0)]
    StartTime: float = 0
    RecordedEye: str = ""
    AverageCalibrationError: float | None = None
    timestamp: _Column = msgspec.field(default_factory=_Column)
    x_coordinate: _Column = msgspec.field(default_factory=_Column)
    pupil_size: _Column = msgspec.field(default_factory=_Column)


class _PhysioEvents(msgspec.Struct):
    Columns: Names
    OnsetSource: str = ""
    ForeignIndexColumn: str = ""  # the draft standard's name for it


class _Display(msgspec.Struct):
    ScreenResolution: tuple[float, float] | str = ""  # "n/a" is allowed
    ScreenSize: tuple[float, float] | str = ""
    ScreenDistance: float | list[float] | str = ""
    ScreenOrigin: list[str] = []


class _Events(msgspec.Struct):
    StimulusPresentation: _Display = msgspec.field(default_factory=_Display)


def is_bids(path: Path) -> bool:
    return bids_files.has_suffix(path, "physio", "tsv")


def read(path: Path) -> GazeRecording:
    if not bids_files.applicable(path, "physio", "json"):
        sidecar = path.name.split(".")[0] + ".json"
        raise InputError(f"A BIDS recording names its columns in a sidecar. Upload {sidecar} with it.")
    if not bids_files.is_eye_tracking(path):
        raise InputError("This BIDS recording is not eye tracking: its sidecar names no x_coordinate column.")
    display = _sidecar(path, "events", _Events).StimulusPresentation
    eyes = [_one_eye(other, display) for other in bids_files.eye_files(path)]
    recording = replace(
        eyes[0],
        samples=_on_one_clock([eye.samples for eye in eyes]),
        fixations=columns.joined(eye.fixations for eye in eyes),
        saccades=columns.joined(eye.saccades for eye in eyes),
        blinks=columns.joined(eye.blinks for eye in eyes),
    )
    t_ms = recording.samples.t_ms
    task_zero_ms = t_ms[0] - _sidecar(path, "physio", _Physio).StartTime * 1000
    return replace(recording, trials=_trials(path, task_zero_ms) or whole_trial(t_ms))


def _sidecar(path: Path, suffix: str, shape: type[Sidecar]) -> Sidecar:
    try:
        return msgspec.convert(bids_files.metadata(path, suffix), shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            f"The _{suffix}.json sidecar is missing or does not follow BIDS: {error}."
        ) from error


def _headerless(path: Path, names: list[str]) -> Table:
    grid = open_grid(path)
    header = next((i for i, row in enumerate(grid.head) if row == names), -1)  # some write one all the same
    return table_at(grid, header, names=names)


def _unit(column: _Column, known: dict[str, Any]) -> Any:
    name = column.Units.casefold()
    return known.get(name) or known.get(name.removesuffix("s"))


def _one_eye(path: Path, display: _Display) -> GazeRecording:
    sidecar = _sidecar(path, "physio", _Physio)
    table = _headerless(path, sidecar.Columns)
    if table.find("timestamp"):
        clock = table.numbers("timestamp")
        ms_per_tick = columns.MS_PER_UNIT[
            _unit(sidecar.timestamp, TIME_UNITS) or columns.sample_time_unit(clock)
        ]
    else:
        clock, ms_per_tick = np.arange(len(table), dtype=float), 1000 / sidecar.SamplingFrequency
    timeline = Timeline(clock * ms_per_tick, np.zeros(len(table), int))
    unit: Unit = _unit(sidecar.x_coordinate, UNITS) or "unknown"
    screen = _screen(display)
    x, y = table.numbers("x_coordinate"), table.numbers("y_coordinate")
    if unit == "px" and display.ScreenOrigin not in ([], ["top", "left"]):
        x, y = _from_top_left(x, y, display.ScreenOrigin, screen)
    eye = EYES.get(sidecar.RecordedEye.lower(), "combined")
    samples = timeline.samples({eye: columns.eye_samples(x, y, table.optional_numbers("pupil_size"))})
    return GazeRecording(
        format="BIDS",
        unit=unit,
        participant=bids_files.entities(path).get("sub", ""),
        samples=samples,
        screen=screen,
        pupil_unit="mm" if sidecar.pupil_size.Units == "mm" else "unknown",
        declared_rate_hz=sidecar.SamplingFrequency,
        accuracy_deg=sidecar.AverageCalibrationError,
        **_events(path, samples, ms_per_tick, sidecar.SamplingFrequency),
    )


def _screen(display: _Display) -> Screen:
    pixels = (None, None) if isinstance(display.ScreenResolution, str) else display.ScreenResolution
    metres = (0, 0) if isinstance(display.ScreenSize, str) else display.ScreenSize
    distance = 0 if isinstance(display.ScreenDistance, str) else float(np.linalg.norm(display.ScreenDistance))
    return Screen(
        *pixels, *(size * 1000 if 0 < size < MAX_SCREEN_M else None for size in (*metres, distance))
    )


def _from_top_left(x: Floats, y: Floats, origin: list[str], screen: Screen) -> tuple[Floats, Floats]:
    if not screen.width_px or not screen.height_px:
        raise InputError("The _events.json sidecar gives a ScreenOrigin but no ScreenResolution.")
    down = {"bottom": screen.height_px - y, "center": screen.height_px / 2 - y}
    across = {"right": screen.width_px - x, "center": screen.width_px / 2 + x}
    return across.get(origin[-1], x), down.get(origin[0], y)


def _events(path: Path, samples: Samples, ms_per_tick: float, rate_hz: float) -> dict[str, Any]:
    files = bids_files.applicable(path, "physioevents", "tsv")
    if not files:
        return {}
    sidecar = _sidecar(path, "physioevents", _PhysioEvents)
    table = _headerless(files[-1], sidecar.Columns)
    onset = table.numbers("onset")
    is_row_number = (sidecar.OnsetSource or sidecar.ForeignIndexColumn) in ("", "n/a")
    start = samples.t_ms[0] + onset * 1000 / rate_hz if is_row_number else onset * ms_per_tick
    duration = table.optional_numbers("duration") * 1000
    texts = table.optional_text("message").replace("n/a", "")
    found: dict[str, Any] = {"messages": columns.messages(start, texts)}
    [(eye, gaze)] = samples.eyes.items()
    for kind, name in ((Fixations, "fixation"), (Saccades, "saccade"), (Blinks, "blink")):
        if (own := columns.is_word(table.optional_text("trial_type"), name) & np.isfinite(start)).any():
            first, after = np.searchsorted(samples.t_ms, [start[own], (start + np.nan_to_num(duration))[own]])
            places = _places(name, gaze, first, after)
            found[f"{name}s"] = kind.of(start[own], eye=eye, duration_ms=duration[own], **places)
    return found


def _places(kind: str, gaze: EyeSamples, first: Indices, after: Indices) -> dict[str, Floats]:
    """BIDS events have no position, so it is taken from their samples."""
    if kind == "saccade":
        x, y = np.append(gaze.x, np.nan), np.append(gaze.y, np.nan)
        return {"start_x": x[first], "start_y": y[first], "end_x": x[after], "end_y": y[after]}
    if kind == "fixation":
        return {name: span_means(values, first, after) for name, values in vars(gaze).items()}
    return {}


def _on_one_clock(parts: list[Samples]) -> Samples:
    if all(np.array_equal(part.t_ms, parts[0].t_ms) for part in parts):
        return Samples(parts[0].t_ms, {eye: gaze for part in parts for eye, gaze in part.eyes.items()})
    t_ms = np.unique(np.concatenate([part.t_ms for part in parts]))
    eyes = {}
    for part in parts:
        [(eye, gaze)] = part.eyes.items()
        spread = np.full((3, len(t_ms)), np.nan)
        spread[:, np.searchsorted(t_ms, part.t_ms)] = gaze.x, gaze.y, gaze.pupil
        eyes[eye] = EyeSamples(*spread)
    return Samples(t_ms, eyes)


def _trials(path: Path, task_zero_ms: float) -> tuple[Trial, ...]:
    """The task's events that last, each until the next at the latest."""
    files = bids_files.applicable(path, "events", "tsv")
    if not files:
        return ()
    table = read_table(files[-1])
    start = task_zero_ms + table.numbers("onset") * 1000
    end = start + table.numbers("duration") * 1000
    rows = [int(row) for row in np.argsort(start, kind="stable") if end[row] > start[row]]
    limits = [*start[rows[1:]], np.inf]
    stimuli = table.optional_text("stim_file").replace("n/a", "")
    variables = table.frame.drop(table.require("onset"), table.require("duration")).fill_null("n/a")
    return tuple(
        Trial(
            str(number),
            float(start[row]),
            float(min(end[row], limit)),
            stimuli[row].rpartition("/")[2],
            {column.name: column[row] for column in variables if column[row] != "n/a"},
        )
        for number, (row, limit) in enumerate(zip(rows, limits, strict=False), 1)
    )
