"""Tobii Pro Lab data exports, with or without units in the column names."""

from pathlib import Path

from analytics.formats.gaze.tobii import Dialect, Names, read_export, spelled
from analytics.formats.table import Grid, find_header
from analytics.gaze.recording import GazeRecording


def _with_units(name: str, *units: str) -> Names:
    return (*(f"{name} [{unit}]" for unit in units), name)


PRO_LAB = Dialect(
    format="Tobii Pro Lab",
    time=(
        *_with_units("Recording timestamp", "μs", "us", "ms"),
        *_with_units("Computer timestamp", "μs", "ms"),
    ),
    gaze=_with_units("Gaze point {eye} {axis}", "DACS px"),
    both_eyes_gaze=_with_units("Gaze point {axis}", "DACS px", "MCS px"),
    pupil=_with_units("Pupil diameter {eye}", "mm"),
    validity=("Validity {eye}",),
    stimulus=("Presented Stimulus name", "Presented Media name"),
    event=("Event", "Event value"),
    fixation_index=("Eye movement type index",),
    fixation_point=_with_units("Fixation point {axis}", "DACS px", "MCS px"),
    duration=(*_with_units("Eye movement event duration", "ms"), *_with_units("Gaze event duration", "ms")),
    movement=("Eye movement type",),
    sensor=("Sensor",),
    participant=("Participant name", "Recording name"),
    recording=("Recording name",),
    screen_width=_with_units("Recording resolution width", "px"),
    screen_height=_with_units("Recording resolution height", "px"),
    accuracy_deg=tuple(
        f"Average {step} accuracy [{unit}]"
        for step in ("validation", "calibration")
        for unit in ("°", "degrees")
    ),
    distance_mm=_with_units("Eye position {eye} Z", "DACS mm"),
)


def header_row(grid: Grid) -> int | None:
    # Not "[MCS px]": Studio has that column too.
    gaze = spelled(PRO_LAB.gaze + _with_units("Gaze point X", "DACS px") + PRO_LAB.movement, "left", "X")
    return find_header(grid, *([time, name] for time in PRO_LAB.time for name in gaze))


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    return read_export(grid, header, PRO_LAB)
