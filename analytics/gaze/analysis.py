"""The whole analysis of one recording."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import polars as pl

from analytics.errors import InputError
from analytics.gaze import geometry, quality, tables
from analytics.gaze.direction import direction_of_areas, direction_of_gaze
from analytics.gaze.events import MIN_SACCADE_TIMING_HZ, TrialEvents, choose_detector, trial_events
from analytics.gaze.indicators import MEASURES, WORDS_REQUIRE, Shortfalls, needs_of
from analytics.gaze.layout import Layout
from analytics.gaze.markers import marked_trials
from analytics.gaze.needs import QUESTIONS, REASONS, Need, Question
from analytics.gaze.parameters import Direction, Parameters, Stimulus
from analytics.gaze.reading import Reading
from analytics.gaze.recording import NUMBERED_WORD_BOXES, GazeRecording, Screen, Trial
from analytics.gaze.regressions import rightward

# Goes up whenever the same input gives other results, so that stored results can be made again.
METHOD_VERSION = 2


@dataclass(frozen=True)
class Analysis:
    """The tables' columns are listed in `analytics.gaze.tables`."""

    parameters: Parameters
    detector: str  # the one that "auto" came to
    screen: Screen  # the file's, with what the parameters add
    quality: quality.Quality
    trials: pl.DataFrame
    fixations: pl.DataFrame
    saccades: pl.DataFrame
    blinks: pl.DataFrame
    words: pl.DataFrame
    unavailable: Mapping[str, str]  # the reason for each indicator, or "words", that no trial has
    questions: tuple[Question, ...]
    readings: tuple[Reading, ...] = field(repr=False)  # each trial's events and labelled samples, for plots


def stimulus_name(trial: Trial) -> str:
    """The key under which `analyse` looks for a trial's text."""
    return trial.word_box_file or trial.stimulus or trial.name


def trials_of(recording: GazeRecording, parameters: Parameters) -> tuple[Trial, ...]:
    """Cut at the researcher's markers, and with each text named by the researcher's variables."""
    trials = marked_trials(recording, parameters.trial_start, parameters.trial_end)
    names = [name for part in parameters.stimulus_variables.split(",") if (name := part.strip())]
    if not names:
        return trials
    variables = [{key.casefold(): value for key, value in trial.variables.items()} for trial in trials]
    for name in names:
        if not any(name.casefold() in own for own in variables):
            raise InputError(f"No trial in the recording has the variable “{name}”.")
    return tuple(
        replace(trial, stimulus="_".join(own.get(name.casefold(), "none") for name in names))
        for trial, own in zip(trials, variables, strict=True)
    )


def analyse(
    recording: GazeRecording,
    parameters: Parameters | None = None,
    stimuli: Mapping[str, Stimulus] | None = None,
) -> Analysis:
    """`stimuli` is keyed by a trial's word box file, else its stimulus, else its name."""
    parameters, stimuli = parameters or Parameters(), stimuli or {}
    if parameters.eye != "auto" and recording.eyes and not {parameters.eye, "combined"} & set(recording.eyes):
        raise InputError(f"The {parameters.eye} eye was not recorded.")
    recording = replace(recording, screen=_screen(recording.screen, parameters))
    trials = trials_of(recording, parameters)
    detector, blocked = choose_detector(recording, parameters.detector)
    events = [
        trial_events(recording.during(trial), "" if blocked else detector, recording.rate_hz, parameters)
        for trial in trials
    ]
    of_recording = _recording_shortfalls(recording, detector, blocked, events)
    shown = {"interest areas": direction_of_areas(recording.fixations), "gaze": direction_of_gaze(events)}

    readings, texts, shortfalls, rows = [], [], [], []
    for index, (trial, found) in enumerate(zip(trials, events, strict=True)):
        stimulus = stimuli.get(stimulus_name(trial)) or stimuli.get(trial.stimulus) or Stimulus()
        layout = None if stimulus.boxes is None else Layout.of(stimulus.boxes)
        direction, direction_from = _direction(parameters.direction, layout, shown)
        if needs_of(("lab", "direction"), of_recording):
            direction = direction_from = None
        placed = None if found.unseen or needs_of(WORDS_REQUIRE, of_recording) else layout
        reading = Reading(trial, found, direction, placed, stimulus.length)
        readings.append(reading)
        texts.append(_texts(stimulus, layout, trial))
        shortfalls.append(_trial_shortfalls(reading, layout, of_recording))
        source = {
            "trial_index": index,
            "stimulus": _title(trial, stimulus),
            "detector": None if blocked else detector,
            "direction_from": direction_from,
        }
        rows.append({**source, **_trial_row(recording, reading, shortfalls[-1])})

    table = pl.DataFrame([_without_needs(row) for row in rows], schema=pl.Schema(tables.TRIALS))
    with_texts = list(zip(readings, texts, strict=True))
    return Analysis(
        parameters=parameters,
        detector=detector,
        screen=recording.screen,
        quality=quality.assess(recording, readings, detected=not blocked),
        trials=table.hstack(_variables(trials)),
        fixations=tables.stack(
            table, tables.FIXATIONS, [tables.fixation_columns(*pair) for pair in with_texts]
        ),
        saccades=tables.stack(
            table, tables.SACCADES, [tables.saccade_columns(reading) for reading in readings]
        ),
        blinks=tables.stack(
            table, tables.BLINKS, [vars(found.blinks) if found.blinks else None for found in events]
        ),
        words=tables.stack(table, tables.WORDS, [tables.word_columns(*pair) for pair in with_texts]),
        unavailable=_never_available(rows, shortfalls),
        questions=_questions(trials, shortfalls, recording),
        readings=tuple(readings),
    )


def _screen(of_file: Screen, parameters: Parameters) -> Screen:
    if parameters.screen_fills_gaps:
        return geometry.filled(of_file, parameters.screen)
    return geometry.merged(of_file, parameters.screen)


def _title(trial: Trial, stimulus: Stimulus) -> str:
    """Of a numbered copy, only the words tell which text it is."""
    is_copy = NUMBERED_WORD_BOXES.fullmatch(PureWindowsPath(trial.word_box_file).name)
    return trial.stimulus or (is_copy and stimulus.title) or stimulus_name(trial)


def _direction(
    given: Direction | None, layout: Layout | None, shown: Mapping[str, Direction | None]
) -> tuple[Direction | None, str | None]:
    sources = {"researcher": given, "word boxes": layout.direction if layout else None, **shown}
    return next(((direction, source) for source, direction in sources.items() if direction), (None, None))


def _texts(stimulus: Stimulus, layout: Layout | None, trial: Trial) -> Sequence[str]:
    count = len(layout.boxes) if layout else 0
    if layout and len(stimulus.words) not in (0, count):
        raise InputError(f'"{stimulus_name(trial)}" has {count} word boxes but {len(stimulus.words)} words.')
    return stimulus.words if len(stimulus.words) else [""] * count


def _recording_shortfalls(
    recording: GazeRecording, detector: str, blocked: Need | None, events: Sequence[TrialEvents]
) -> Shortfalls:
    by_device, channels = detector == "device", recording.channels
    unit = recording.event_unit if by_device else recording.unit
    given = recording.saccades if by_device else None
    fixations = recording.fixations if by_device else None
    has_position = np.isfinite(fixations.x).any() if fixations else "position" in channels
    no_position = None if has_position else Need.POSITION
    has_direction = has_position or (given is not None and np.isfinite(rightward(given)).any())
    has_amplitude = given is not None and np.isfinite(given.amplitude_deg).any()
    has_durations = not by_device or any(np.isfinite(found.saccades.duration_ms).any() for found in events)
    too_slow = given is None and (recording.rate_hz or np.inf) < MIN_SACCADE_TIMING_HZ
    return {
        "lab": None if recording.device_class == "lab" else Need.LAB_TRACKER,
        "pupil": None if "pupil" in channels else Need.PUPIL,
        "events": blocked,
        "pixels": no_position or geometry.need_for_pixels(unit, recording.screen),
        "amplitude": None
        if has_amplitude
        else no_position or geometry.need_for_degrees(unit, recording.screen),
        "timing": Need.SACCADE_TIMING
        if too_slow or not (has_durations or (given is not None and not given))
        else None,
        "direction": None if has_direction else Need.POSITION,
    }


def _trial_shortfalls(reading: Reading, layout: Layout | None, of_recording: Shortfalls) -> Shortfalls:
    unseen = reading.events.unseen
    return {
        **of_recording,
        "events": of_recording["events"] or (Need.GAZE if unseen else None),
        "blinks": Need.BLINKS if reading.events.blinks is None else Need.GAZE if unseen else None,
        "direction": of_recording["direction"] or (None if reading.direction else Need.DIRECTION),
        "length": None if reading.characters else Need.TEXT_LENGTH,
        "duration": None if 0 < reading.duration_ms < np.inf else Need.DURATION,
        "words": None if layout else Need.WORD_BOXES,
    }


def _trial_row(recording: GazeRecording, reading: Reading, shortfalls: Shortfalls) -> dict[str, Any]:
    """An indicator that cannot be had holds its `Need`."""
    trial, events = reading.trial, reading.events
    return {
        "participant": recording.participant,
        "trial": trial.name,
        **{measure.name: measure.measure(reading, shortfalls) for measure in MEASURES},
        "start_ms": trial.start_ms,
        "end_ms": trial.end_ms,
        "loss": quality.loss([events.signal]),
        "precision_deg": quality.precision_deg(events.signal),
        "characters": reading.characters,
        "eye": events.eye,
        "direction": reading.direction,
        "position_unit": events.unit,
        "pupil_unit": recording.pupil_unit,
    }


def _without_needs(row: Mapping[str, Any]) -> dict[str, Any]:
    lacking = defaultdict(list)
    for name, value in row.items():
        if isinstance(value, Need):
            lacking[value].append(name)
    reasons = "; ".join(f"{' '.join(names)}: {REASONS[need]}" for need, names in lacking.items())
    values = {name: None if isinstance(value, Need) else value for name, value in row.items()}
    return {**values, "unavailable": reasons or None}


def _variables(trials: Sequence[Trial]) -> list[pl.Series]:
    names = dict.fromkeys(name for trial in trials for name in trial.variables)
    return [
        pl.Series(f"var_{name}", [trial.variables.get(name) for trial in trials], pl.String) for name in names
    ]


def _never_available(rows: Sequence[Mapping[str, Any]], shortfalls: Sequence[Shortfalls]) -> dict[str, str]:
    results = {measure.name: [row[measure.name] for row in rows] for measure in MEASURES}
    results["words"] = [next(iter(needs_of(WORDS_REQUIRE, lacking)), None) for lacking in shortfalls]
    return {
        name: REASONS[max(dict.fromkeys(values), key=values.count)]
        for name, values in results.items()
        if values and all(isinstance(value, Need) for value in values)
    }


def _questions(
    trials: Sequence[Trial], shortfalls: Sequence[Shortfalls], recording: GazeRecording
) -> tuple[Question, ...]:
    """Only where answers would help: word boxes are no use to a file without positions."""
    requirements = {measure.name: measure.requires for measure in MEASURES} | {"words": WORDS_REQUIRE}
    measures: dict[Need, dict[str, None]] = defaultdict(dict)
    stimuli: dict[Need, dict[str, None]] = defaultdict(dict)
    for trial, lacking in zip(trials, shortfalls, strict=True):
        for name, requires in requirements.items():
            needs = needs_of(requires, lacking)
            for need in needs if all(need in QUESTIONS for need in needs) else ():
                measures[need][name] = None
                if need in (Need.WORD_BOXES, Need.TEXT_LENGTH):
                    stimuli[need][stimulus_name(trial)] = None
    return tuple(
        Question(need, text, _fields(need, recording), tuple(stimuli[need]), tuple(measures[need]))
        for need, text in QUESTIONS.items()
        if need in measures
    )


def _fields(need: Need, recording: GazeRecording) -> tuple[str, ...]:
    if need is Need.DIRECTION:
        return ("direction",)
    names: tuple[str, ...] = geometry.PIXEL_FIELDS if need is Need.SCREEN_PIXELS else ()
    if need is Need.SCREEN_GEOMETRY:
        in_pixels = "px" in (recording.unit, recording.event_unit)
        names = geometry.PIXEL_FIELDS * in_pixels + geometry.PHYSICAL_FIELDS
    return tuple(f"screen.{name}" for name in names if getattr(recording.screen, name) is None)
