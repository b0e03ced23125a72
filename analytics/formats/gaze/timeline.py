"""Puts a table's rows on one clock and into trials, whether or not its own clock restarts.

A step backward of over `PAUSE_MS` is a restart, and as long a pause is put in its place.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.arrays import Floats, Indices, usual_step
from analytics.errors import InputError
from analytics.gaze.recording import PAUSE_MS, Eye, EyeSamples, Samples, Trial

OVERLAP_MS = 20  # by which rounding may let an event run into the next trial
MAX_TRIALS = 20_000
MAX_TIME_MS = 1e14


class NoGazeError(InputError):
    pass


def runs(*keys: pl.Series | NDArray) -> Indices:
    """Numbers the rows from 0, counting up wherever any key changes."""
    frame = pl.DataFrame({str(position): key for position, key in enumerate(keys)})
    return frame.select(pl.struct(pl.all()).rle_id()).to_series().to_numpy().astype(np.intp)


def kinds(*keys: pl.Series | NDArray) -> Indices:
    """Numbers the rows from 0, equal keys alike, in order of first appearance."""
    frame = pl.DataFrame({str(position): key for position, key in enumerate(keys)})
    first_rows = frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series()
    return np.unique(first_rows.to_numpy(), return_inverse=True)[1]


def restarts(t_ms: Floats, tolerance_ms: float = PAUSE_MS) -> Indices:
    """Numbers the rows from 0, counting up wherever the clock jumps backward."""
    return np.cumsum(np.diff(t_ms, prepend=t_ms[:1]) < -tolerance_ms)


def first_rows(numbers: Indices) -> Indices:
    return np.unique(numbers, return_index=True)[1]


class Timeline:
    """Rows that start at `start_ms` and last until `end_ms`, in trials numbered from 0 by `trial_of_row`."""

    def __init__(self, start_ms: Floats, trial_of_row: Indices, end_ms: Floats | None = None) -> None:
        if not len(start_ms):
            raise NoGazeError("The table has a header but no gaze data.")
        if not (abs(start_ms) < MAX_TIME_MS).all():
            raise InputError("A row of gaze data has no time, or an impossible one.")
        self.trial_of_row = trial_of_row
        self.first_rows = first_rows(trial_of_row)
        if len(self.first_rows) > MAX_TRIALS:
            raise InputError(f"One person has more than {MAX_TRIALS:,} trials. Are the rows out of order?")
        # Another trial that starts before `last` shows that the clock restarted.
        last_ms = start_ms if end_ms is None else np.fmax(start_ms, end_ms - OVERLAP_MS)
        end_ms = np.fmax(start_ms + usual_step(start_ms) if end_ms is None else end_ms, start_ms + 0.001)
        if not (end_ms < MAX_TIME_MS).all():
            raise InputError("A row of gaze data has an impossible duration.")
        rows = pl.DataFrame({"trial": trial_of_row, "start": start_ms, "end": end_ms, "last": last_ms})
        spans = rows.group_by("trial").agg(pl.min("start"), pl.max("end", "last")).sort("trial")
        start, end, last = spans.drop("trial").to_numpy().T
        order = np.argsort(start, kind="stable")
        shift = np.zeros(len(start))
        if (start[order][1:] < last[order][:-1]).any() or len(np.unique(start)) < len(start):
            order = np.arange(len(start))
            shift[1:] = np.cumsum(
                np.where(start[1:] > last[:-1], 0, np.ceil(end[:-1] - start[1:]) + PAUSE_MS)
            )
        self._order = order
        self._start, self._end = start + shift, end + shift
        self._end[order[:-1]] = np.minimum(self._end[order[:-1]], self._start[order[1:]])
        self.shift_ms: Floats = shift[trial_of_row]
        self.t_ms: Floats = start_ms + self.shift_ms

    def trials(
        self,
        names: pl.Series | None = None,
        stimuli: pl.Series | None = None,
        variables: Sequence[Mapping[str, str]] | None = None,
    ) -> tuple[Trial, ...]:
        """`names` and `stimuli` have a value per row, and `variables` one per trial."""
        blank = [""] * len(self._order)
        name = blank if names is None else names[self.first_rows].to_list()
        stimulus = blank if stimuli is None else stimuli[self.first_rows].to_list()
        return tuple(
            Trial(
                name[i].removesuffix(".0") or str(position),
                float(self._start[i]),
                float(self._end[i]),
                stimulus[i],
                variables[i] if variables else {},
            )
            for position, i in enumerate(self._order, 1)
        )

    def samples(self, eyes: Mapping[Eye, EyeSamples]) -> Samples:
        return in_time_order(Samples(self.t_ms, eyes))


def whole_trial(start_ms: Floats, end_ms: Floats | None = None) -> tuple[Trial, ...]:
    return Timeline(start_ms, np.zeros(len(start_ms), np.intp), end_ms).trials()


def in_time_order(samples: Samples) -> Samples:
    ordered = (samples.t_ms[1:] >= samples.t_ms[:-1]).all()
    return samples if ordered else samples[np.argsort(samples.t_ms, kind="stable")]
