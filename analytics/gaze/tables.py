"""The tidy tables of an analysis. Columns never depend on the data, and whatever is unknown is null."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from analytics.gaze.events import neighbours, pick
from analytics.gaze.indicators import MEASURES
from analytics.gaze.reading import Reading
from analytics.gaze.words import word_measures

Schema = Mapping[str, type[pl.DataType]]
Columns = dict[str, Any]


def _of_type(kind: type[pl.DataType], names: str) -> Schema:
    return dict.fromkeys(names.split(), kind)


KEYS: Schema = {"participant": pl.String, "trial_index": pl.Int64, "trial": pl.String, "stimulus": pl.String}
FIXATIONS: Schema = {
    "fixation": pl.Int64,
    **_of_type(pl.Float64, "start_ms duration_ms x y pupil_size"),
    **_of_type(pl.Int64, "line word"),
    "text": pl.String,
    **_of_type(pl.Boolean, "stray regression return_sweep"),
}
SACCADES: Schema = {
    **_of_type(pl.Int64, "saccade from_fixation to_fixation"),
    **_of_type(
        pl.Float64, "start_ms duration_ms start_x start_y end_x end_y amplitude_deg peak_velocity_deg_s"
    ),
    "kind": pl.String,
}
BLINKS: Schema = _of_type(pl.Float64, "start_ms duration_ms")
WORDS: Schema = {
    "word": pl.Int64,
    "text": pl.String,
    "line": pl.Int64,
    **_of_type(pl.Float64, "left top right bottom"),
    "fixation_count": pl.Int64,
    **_of_type(pl.Float64, "first_fixation_ms gaze_duration_ms go_past_ms total_time_ms"),
    "skipped": pl.Boolean,
    **_of_type(pl.Int64, "regressions_in regressions_out"),
}
TRIALS: Schema = {
    **KEYS,
    **{measure.name: pl.Int64 if measure.name.endswith("_count") else pl.Float64 for measure in MEASURES},
    **_of_type(pl.Float64, "start_ms end_ms loss precision_deg"),
    "characters": pl.Int64,
    **_of_type(pl.String, "detector eye direction direction_from position_unit pupil_unit unavailable"),
}


def fixation_columns(reading: Reading, texts: Sequence[str]) -> Columns:
    fixations, lines = reading.events.fixations, reading.lines
    unknown = np.full(len(fixations), np.nan)
    after = neighbours(reading.events.saccades, fixations)[1]

    def reached_by(kind: str) -> Any:
        marks = np.isin(np.arange(len(fixations)), after[reading.saccade_kinds == kind])
        return marks if reading.direction else unknown

    return {
        "fixation": np.arange(len(fixations)),
        **{name: getattr(fixations, name) for name in ("start_ms", "duration_ms", "x", "y")},
        "pupil_size": fixations.pupil,
        "line": unknown if lines is None else _or_nan(lines),
        "word": _or_nan(reading.words),
        "text": np.array([*texts, ""])[reading.words] if reading.layout else fixations.area_label,
        "stray": unknown if lines is None else lines < 0,
        "regression": reached_by("regression"),
        "return_sweep": reached_by("return_sweep"),
    }


def saccade_columns(reading: Reading) -> Columns:
    saccades, fixations = reading.events.saccades, reading.events.fixations
    before, after = (pick(np.arange(len(fixations)), index) for index in neighbours(saccades, fixations))
    numbers = {"saccade": np.arange(len(saccades)), "from_fixation": before, "to_fixation": after}
    return {**vars(saccades), **numbers, "kind": reading.saccade_kinds}


def word_columns(reading: Reading, texts: Sequence[str]) -> Columns | None:
    layout, lines = reading.layout, reading.lines
    if layout is None or lines is None:
        return None
    durations = reading.events.fixations.duration_ms
    return {
        "word": np.arange(len(layout.boxes)),
        "text": np.array(texts),
        "line": layout.line_of_word,
        **dict(zip(("left", "top", "right", "bottom"), layout.boxes.T, strict=True)),
        **word_measures(reading.words[lines >= 0], durations[lines >= 0], len(layout.boxes)),
    }


def stack(trials: pl.DataFrame, schema: Schema, per_trial: Sequence[Columns | None]) -> pl.DataFrame:
    """One table from each trial's columns, with the trial's keys in front."""
    held = [columns for columns in per_trial if columns]
    if not held:
        return pl.DataFrame(schema={**KEYS, **schema})
    sizes = [len(columns[next(iter(schema))]) if columns else 0 for columns in per_trial]
    table = pl.DataFrame(
        {name: np.concatenate([columns[name] for columns in held]) for name in schema}, nan_to_null=True
    )
    table = table.cast(pl.Schema(schema)).with_columns(pl.col(pl.String).replace("", None))
    return trials.select(list(KEYS))[np.repeat(np.arange(len(sizes)), sizes)].hstack(table)


def _or_nan(numbers: Any) -> Any:
    return np.where(numbers < 0, np.nan, numbers)
