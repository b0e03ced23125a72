"""Tobii Studio exports: versions 1 and 2 ("All Data" and "Fixation Data") and version 3."""

from pathlib import Path

from analytics.formats.gaze.timeline import Timeline, restarts, runs
from analytics.formats.gaze.tobii import Dialect, named_above, read_export, screen_of
from analytics.formats.table import Grid, Table, column_key, find_header, table_at
from analytics.gaze.recording import Fixations, GazeRecording

STUDIO = Dialect(
    format="Tobii Studio",
    time=("MicroSecondTimestamp", "Timestamp", "RecordingTimestamp"),
    gaze=("GazePoint{axis}{eye}", "GazePoint{eye}{axis} (ADCSpx)"),
    both_eyes_gaze=("GazePoint{axis}", "GazePoint{axis} (ADCSpx)", "GazePoint{axis} (MCSpx)"),
    pupil=("Pupil{eye}",),
    validity=("Validity{eye}",),
    stimulus=("StimuliName", "MediaName"),
    event=(
        "Event",
        "Descriptor",
        "StudioEvent",
        "StudioEventData",
        "ExternalEvent",
        "ExternalEventValue",
        "KeyPressEvent",
        "MouseEvent",
    ),
    fixation_index=("FixationIndex",),
    fixation_point=("MappedFixationPoint{axis}", "FixationPoint{axis} (MCSpx)"),
    media_position=("MediaPos{axis}", "MediaPos{axis} (ADCSpx)"),
    duration=("FixationDuration", "GazeEventDuration"),
    movement=("GazeEventType",),
    saccade_index=("SaccadeIndex",),
    saccade_amplitude=("SaccadicAmplitude",),
    participant=("ParticipantName", "RecordingName"),
    recording=("RecordingName",),
    resolution=("RecordingResolution",),
    distance_mm=("Distance{eye}",),
)


def header_row(grid: Grid) -> int | None:
    return find_header(
        grid,
        ["Timestamp", "GazePointXLeft"],
        ["Timestamp", "GazePointXRight"],
        ["Timestamp", "GazePointX", "ValidityLeft"],
        ["Timestamp", "FixationIndex", "FixationDuration", "MappedFixationPointX"],
        *(
            ["RecordingTimestamp", name]
            for name in (
                "GazePointLeftX (ADCSpx)",
                "GazePointX (ADCSpx)",
                "GazePointX (MCSpx)",
                "GazeEventType",
            )
        ),
    )


def read(path: Path, grid: Grid, header: int) -> list[GazeRecording]:
    keys = set(map(column_key, grid.head[header]))
    if "fixationduration" in keys and not any(key.startswith("gazepoint") for key in keys):
        return [_fixation_list(table_at(grid, header))]
    return read_export(grid, header, STUDIO)


def _fixation_list(table: Table) -> GazeRecording:
    table = table.filter(table.text("FixationIndex") != "")
    start, duration = table.numbers("Timestamp"), table.numbers("FixationDuration")
    stimuli = table.optional_text(*STUDIO.stimulus)
    timeline = Timeline(start, runs(stimuli, restarts(start)), end_ms=start + duration)
    x, y = table.numbers("MappedFixationPointX"), table.numbers("MappedFixationPointY")
    return GazeRecording(
        format=STUDIO.format,
        unit="px",
        participant=named_above(table),
        fixations=Fixations.of(timeline.t_ms, duration_ms=duration, x=x, y=y),
        trials=timeline.trials(stimuli=stimuli),
        screen=screen_of(table, STUDIO),
    )
