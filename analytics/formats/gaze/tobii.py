"""What Tobii Studio and Pro Lab exports share: a row per sample or event, under different names."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats, Indices, Mask, group_means
from analytics.errors import InputError
from analytics.formats.gaze import columns
from analytics.formats.gaze.columns import MS_PER_UNIT, eye_samples, is_word, mean_of
from analytics.formats.gaze.timeline import Timeline, first_rows, kinds, restarts, runs
from analytics.formats.table import Grid, Table, table_at
from analytics.gaze.recording import (
    PAUSE_MS,
    Blinks,
    Eye,
    EyeSamples,
    Fixations,
    GazeRecording,
    Message,
    Saccades,
    Samples,
    Screen,
    Trial,
)

Names = tuple[str, ...]  # the spellings of one column, the best first

SIDES: tuple[Eye, ...] = ("left", "right")


@dataclass(frozen=True)
class Dialect:
    """Column names. "{eye}" stands for left or right, and "{axis}" for X or Y."""

    format: str
    time: Names
    gaze: Names
    both_eyes_gaze: Names
    pupil: Names
    validity: Names
    stimulus: Names
    event: Names  # every one of these that is filled goes into a message
    fixation_index: Names
    fixation_point: Names
    duration: Names
    media_position: Names = ()  # given where fixation points are relative to the stimulus
    movement: Names = ()
    saccade_index: Names = ()
    saccade_amplitude: Names = ()
    sensor: Names = ()
    participant: Names = ()
    recording: Names = ()
    resolution: Names = ()
    screen_width: Names = ()
    screen_height: Names = ()
    accuracy_deg: Names = ()
    distance_mm: Names = ()


def spelled(names: Names, eye: str = "", axis: str = "") -> Names:
    return tuple(name.format(eye=eye, axis=axis) for name in names)


def read_export(grid: Grid, header: int, dialect: Dialect) -> list[GazeRecording]:
    templates = [name for names in astuple(dialect)[1:] for name in names]
    wanted = [name for eye in SIDES for axis in "XY" for name in spelled(tuple(templates), eye, axis)]
    table = table_at(grid, header, keep=columns.one_of(wanted))
    return columns.for_each_person(table, dialect.participant, lambda rows: _recording(rows, dialect))


def is_valid(codes: pl.Series) -> Mask:
    """Tobii's 0 and 1 mean that the eye was found and told from the other; 2 to 4 that it was not."""
    return codes.str.contains(r"(?i)^(valid|[01]([.,]0*)?)?$").to_numpy()


def _recording(everything: Table, names: Dialect) -> GazeRecording:
    texts = _event_texts(everything, names)
    is_sample = _is_sample(everything, names, texts)
    table = everything.filter(is_sample)
    clock = table.complete_numbers(*names.time)
    ms_per_unit = MS_PER_UNIT[columns.sample_time_unit(clock)]
    stimuli = table.optional_text(*names.stimulus).str.replace(r"(?i)^no\smedia$", "")
    session = runs(table.optional_text(*names.recording), restarts(clock * ms_per_unit))
    timeline = Timeline(clock * ms_per_unit, runs(session, stimuli))
    eyes = _eyes(table, names)
    events = _events(table, names, timeline, session, eyes)
    if not eyes and "fixations" not in events:
        raise InputError(f"The {names.format} export has no gaze points. Export them in pixels.")
    # An event row takes the shift of the sample before it.
    shift_ms = timeline.shift_ms[np.maximum(np.cumsum(is_sample) - 1, 0)]
    return GazeRecording(
        format=names.format,
        unit="px",
        participant=named_above(table),
        trials=_without_short_blanks(timeline.trials(stimuli=stimuli)),
        messages=_messages(everything, names, texts, ms_per_unit, shift_ms),
        screen=screen_of(table, names),
        pupil_unit="mm",
        accuracy_deg=columns.first_positive(table.optional_numbers(*names.accuracy_deg)),
        samples=timeline.samples(eyes) if eyes else Samples(),
        **events,
    )


def named_above(table: Table) -> str:
    above = columns.settings(table.preamble)
    return above.get("subject") or above.get("participant", "")


def _event_texts(table: Table, names: Dialect) -> pl.Series:
    parts = table.frame.select(filter(None, map(table.find, names.event)))
    if not parts.width:
        return table.optional_text()
    return parts.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series().fill_null("")


def _is_sample(table: Table, names: Dialect, event_texts: pl.Series) -> Mask:
    if table.find(*names.sensor):
        return is_word(table.text(*names.sensor), "eye tracker")
    validity = [table.text(column) for eye in SIDES if (column := table.find(*spelled(names.validity, eye)))]
    if validity:
        return np.any([(codes != "").to_numpy() for codes in validity], axis=0)
    return (event_texts == "").to_numpy()


def _eyes(table: Table, names: Dialect) -> dict[Eye, EyeSamples]:
    pupil = {eye: columns.positive(table.optional_numbers(*spelled(names.pupil, eye))) for eye in SIDES}
    valid = {eye: is_valid(table.optional_text(*spelled(names.validity, eye))) for eye in SIDES}
    eyes = {}
    for eye in SIDES:
        if table.find(*spelled(names.gaze, eye, "X")):
            x, y = (table.numbers(*spelled(names.gaze, eye, axis)) for axis in "XY")
            eyes[eye] = eye_samples(x, y, pupil[eye], valid[eye])
    if not eyes and table.find(*spelled(names.both_eyes_gaze, axis="X")):
        x, y = (table.numbers(*spelled(names.both_eyes_gaze, axis=axis)) for axis in "XY")
        eyes["combined"] = eye_samples(x, y, mean_of(*pupil.values()), valid["left"] | valid["right"])
    return eyes


def _events(
    table: Table, names: Dialect, timeline: Timeline, session: Indices, eyes: dict[Eye, EyeSamples]
) -> dict[str, Any]:
    """Every sample repeats the index, duration and place of the event that it is part of."""
    movement = table.optional_text(*names.movement).str.to_lowercase()
    fixation_index = table.optional_text(*names.fixation_index)
    if not table.find(*names.movement):
        movement = (fixation_index != "").replace_strict({True: "fixation", False: ""})
    index = fixation_index + table.optional_text(*names.saccade_index)
    stated_ms = table.optional_numbers(*names.duration)
    run, run_ms = columns.labelled_runs(timeline.t_ms, session, movement, index, stated_ms)
    # Lost samples can interrupt a fixation, which then goes on under the same index.
    event = kinds(session, movement, index, np.where(index == "", run, -1))
    first = first_rows(event)
    duration = np.where(np.isnan(stated_ms[first]), run_ms[run[first]], stated_ms[first])
    start, kind = timeline.t_ms[first], movement[first].to_numpy()
    found: dict[str, Any] = {}
    if (own := kind == "fixation").any():
        x, y = (_fixation_points(table, names, axis, eyes, event)[own] for axis in "XY")
        pupil = group_means(mean_of(stated_ms * np.nan, *(eye.pupil for eye in eyes.values())), event)
        found["fixations"] = Fixations.of(start[own], duration_ms=duration[own], x=x, y=y, pupil=pupil[own])
    if (own := kind == "saccade").any():
        # Studio states a saccade's amplitude on the rows of the fixation that it leads to.
        amplitude = np.append(table.optional_numbers(*names.saccade_amplitude)[first], np.nan)
        amplitude = np.where(np.isnan(amplitude[:-1]), amplitude[1:], amplitude[:-1])
        found["saccades"] = Saccades.of(start[own], duration_ms=duration[own], amplitude_deg=amplitude[own])
    if (own := kind == "blink").any():
        found["blinks"] = Blinks.of(start[own], duration_ms=duration[own])
    return found


def _fixation_points(
    table: Table, names: Dialect, axis: str, eyes: dict[Eye, EyeSamples], event: Indices
) -> Floats:
    """On the screen: as stated, or else the mean of the fixation's samples."""
    stated = table.optional_numbers(*spelled(names.fixation_point, axis=axis))
    if names.media_position:
        origin = table.optional_numbers(*spelled(names.media_position, axis=axis))
        stated += origin if eyes else np.nan_to_num(origin)
    gaze = mean_of(stated * np.nan, *(getattr(eye, axis.lower()) for eye in eyes.values()))
    points = stated[first_rows(event)]
    return np.where(np.isnan(points), group_means(gaze, event), points)


def _messages(
    table: Table, names: Dialect, texts: pl.Series, ms_per_unit: float, shift_ms: Floats
) -> tuple[Message, ...]:
    said = (texts != "").to_numpy()
    rows = table.filter(said)
    t_ms = rows.numbers(*names.time) * ms_per_unit
    if np.isnan(t_ms).any():  # Studio 2 stamps events in milliseconds only
        t_ms = np.where(np.isnan(t_ms), rows.optional_numbers(*names.time[1:]), t_ms)
    return columns.messages(t_ms + shift_ms[said], texts.filter(said))


def _without_short_blanks(trials: tuple[Trial, ...]) -> tuple[Trial, ...]:
    """The moments between two stimuli are not trials."""
    kept = [
        trial for trial in trials if trial.stimulus or trial.end_ms - trial.start_ms >= PAUSE_MS
    ] or trials
    return tuple(replace(trial, name=str(number)) for number, trial in enumerate(kept, 1))


def screen_of(table: Table, names: Dialect) -> Screen:
    stated = "".join(table.optional_text(*names.resolution)[:1])
    above = columns.settings(table.preamble)
    width, height = columns.sizes_in(
        stated or above.get("screenresolution") or above.get("recordingresolution", ""), 2
    )
    distances = np.concatenate([table.optional_numbers(*spelled(names.distance_mm, eye)) for eye in SIDES])
    distances = distances[distances > 0]
    return Screen(
        width or columns.first_positive(table.optional_numbers(*names.screen_width)),
        height or columns.first_positive(table.optional_numbers(*names.screen_height)),
        distance_mm=round(float(np.median(distances)), 1) if len(distances) else None,
    )
