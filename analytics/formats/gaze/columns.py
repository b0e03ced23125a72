"""What the readers of gaze tables share."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.arrays import Floats, Indices, Mask, Texts, known_mean, usual_step
from analytics.formats.gaze.timeline import NoGazeError, first_rows, runs
from analytics.formats.grid import Row
from analytics.formats.table import Table, column_key
from analytics.gaze.recording import Events, EyeSamples, GazeRecording, Message

Kind = TypeVar("Kind", bound=Events)

MS_PER_UNIT = {"s": 1000.0, "ms": 1.0, "us": 0.001, "ns": 1e-6}
MAX_LABEL_LENGTH = 100


def one_of(names: Iterable[str]) -> Callable[[str], bool]:
    keys = set(map(column_key, names))
    return lambda name: column_key(name) in keys


def for_each_person(
    table: Table, names: Iterable[str], build: Callable[[Table], GazeRecording]
) -> list[GazeRecording]:
    """A recording per code in the first of these columns that exists. People with no gaze are left out."""
    column = table.find(*names)
    recordings = []
    for code, rows in table.groups(column).items() if column else ():
        with suppress(NoGazeError):
            recording = build(rows)
            recordings.append(
                replace(recording, participant=code.removesuffix(".0") or recording.participant)
            )
    return recordings or [build(table)]


def eye_samples(x: Floats, y: Floats, pupil: Floats, valid: Mask | bool = True) -> EyeSamples:
    seen = valid & np.isfinite(x) & np.isfinite(y)
    return EyeSamples(*(np.where(seen, values, np.nan) for values in (x, y, positive(pupil))))


def positive(values: Floats) -> Floats:
    """Vendors write 0 or -1 for a size that they could not measure."""
    return np.where(values > 0, values, np.nan)


def first_positive(values: Floats) -> float | None:
    return next(iter(values[values > 0][:1].tolist()), None)


def mean_of(*signals: Floats) -> Floats:
    """Sample by sample, of those signals that are not lost."""
    return known_mean(np.array(signals))


def labels(cells: pl.Series) -> Texts:
    return np.array(cells.str.slice(0, MAX_LABEL_LENGTH).to_list(), dtype=str)


def is_word(cells: pl.Series, *words: str) -> Mask:
    return cells.str.to_lowercase().is_in(words).to_numpy()


def sample_time_unit(times: Floats) -> str:
    """Trackers run at 10 to 2,000 Hz, so a step between samples fits only one of the three units."""
    step = usual_step(times)
    return "s" if 0 < step < 0.2 else "ms" if step < 200 else "us"


def labelled_runs(t_ms: Floats, trial_of_row: Indices, *keys: pl.Series | NDArray) -> tuple[Indices, Floats]:
    """For samples that each name their event: every sample's run, and how long each run lasts."""
    run = runs(trial_of_row, *keys)
    first = first_rows(run)
    last = np.append(first[1:], len(run)) - 1
    return run, t_ms[last] - t_ms[first] + usual_step(t_ms)


def joined(tables: Iterable[Kind | None]) -> Kind | None:
    """Event tables of one kind as one, or None if none is given."""
    parts = [table for table in tables if table is not None]
    if not parts:
        return None
    return parts[0].of(
        **{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    )


def messages(t_ms: Floats, texts: Iterable[str]) -> tuple[Message, ...]:
    found = (
        Message(t, text) for t, text in zip(t_ms.tolist(), texts, strict=True) if text and np.isfinite(t)
    )
    return tuple(sorted(found, key=lambda message: message.t_ms))


def settings(preamble: Iterable[Row]) -> dict[str, str]:
    """The "Name: value" lines above a header, by `column_key`."""
    pairs = (" ".join(row).lstrip("# ").partition(":") for row in preamble)
    return {column_key(name): value.strip() for name, colon, value in pairs if colon}


def sizes_in(text: str, count: int) -> list[float | None]:
    """The numbers of "1280 x 1024", or None for each that is missing or zero."""
    found = [float(number) or None for number in re.findall(r"\d{1,9}(?:\.\d+)?", text)]
    return (found + [None] * count)[:count]
