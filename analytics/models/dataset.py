"""What every model learns from and is applied to: a row for each trial, text or page of each person."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import as_floats
from analytics.errors import InputError
from analytics.gaze.indicators import MEASURES
from analytics.nirs.acquisition import Acquisition
from analytics.pointer.trajectories import POINTS

MAX_ROWS = 200_000
MAX_FEATURES = 200
MAX_CLASSES = 12
FNIRS = "fNIRS"  # as a class of device

# By person, or by (person, trial).
Values = Mapping[Any, Any]


class Dataset:
    """A person's rows are in reading order. None and NaN are missing values, and a row may lack a label.

    `device` is the class of device, such as "lab" or "webcam"; a model refuses any other than its own.
    `source` names the study or course whose codes `people` are. `correct` is the share of right answers.
    `covariates` names the features that describe the person, such as exam scores.
    """

    def __init__(
        self,
        people: Iterable[Any],
        trials: Iterable[Any] | None = None,
        features: Mapping[str, Any] | None = None,
        trajectories: ArrayLike | None = None,
        labels: Iterable[Any] | None = None,
        label_name: str = "label",
        durations_s: Any = None,
        correct: Any = None,
        covariates: Sequence[str] = (),
        device: str = "lab",
        source: str = "",
    ) -> None:
        self.people, columns = np.array([_name(person) for person in people], object), _columns(features)
        if "" in self.people:
            raise InputError(f"Row {self.people.tolist().index('') + 1} names no person.")
        if len(self) > MAX_ROWS or len(columns) > MAX_FEATURES:
            raise InputError(f"A model takes at most {MAX_ROWS:,} rows and {MAX_FEATURES} features.")
        self.positions = _occurrences(self.people)
        names = self.positions if trials is None else trials
        self.texts = self._column("trials", [_name(name) for name in names], object)
        repeats = _occurrences(zip(self.people, self.texts, strict=True))
        # A second reading of a text is a trial of its own.
        self.trials = np.array(
            [text if n == 1 else f"{text} ({n})" for text, n in zip(self.texts, repeats, strict=True)], object
        )
        self.features = {name: self._numbers(name, values) for name, values in columns.items()}
        self.trajectories = None if trajectories is None else self._paths(trajectories)
        self.labels = self._labels([None] * len(self) if labels is None else labels)
        if durations_s is None and self.trajectories is not None:
            durations_s = self.trajectories[:, -1, 0]
        self.durations_s = self._numbers("durations", durations_s)
        self.correct = self._numbers("answers", correct)
        self.label_name, self.covariates = label_name, tuple(covariates)
        self.device, self.source = device, source
        self.is_simulated = False
        self.signals: np.ndarray | None = None
        self.channels: tuple[str, ...] = ()
        self.acquisition: Acquisition | None = None

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], device: str = "lab", source: str = "") -> Self:
        """From a gaze analysis's `trials` table, or from its rows."""
        rows = rows.to_dicts() if hasattr(rows, "to_dicts") else list(rows)
        return cls(
            [row["participant"] for row in rows],
            [row.get("stimulus") or row["trial"] for row in rows],
            {measure.name: [row.get(measure.name) for row in rows] for measure in MEASURES},
            durations_s=np.array([row.get("reading_duration_ms") for row in rows], float) / 1000,
            device=device,
            source=source,
        )

    def __len__(self) -> int:
        return len(self.people)

    def with_labels(self, labels: Values, name: str = "label") -> Self:
        return self._with(labels=self._labels(self._look_up(labels)), label_name=name)

    def with_correct(self, shares: Values) -> Self:
        return self._with(correct=self._numbers("answers", self._look_up(shares)))

    def with_covariates(self, covariates: Mapping[str, Values]) -> Self:
        added = {name: self._numbers(name, self._look_up(values)) for name, values in covariates.items()}
        return self._with(features=self.features | added, covariates=(*self.covariates, *added))

    def with_signals(self, signals: np.ndarray, channels: Sequence[str], acquisition: Acquisition) -> Self:
        """`signals` is (rows, channels) of `analytics.nirs.features.FEATURES`."""
        return self._with(signals=signals, channels=tuple(channels), acquisition=acquisition)

    def signals_in(self, channels: Sequence[str] = ()) -> np.ndarray:
        """In these channels, or else in all."""
        if self.signals is None:
            raise InputError("This model takes fNIRS signals, and the data has none.")
        if absent := [name for name in channels if name not in self.channels]:
            raise InputError(f"The model uses channel {absent[0]}, which this data lacks.")
        return self.signals[:, [self.channels.index(name) for name in channels]] if channels else self.signals

    def select(self, rows: np.ndarray) -> Self:
        """Some of the rows, which keep their positions and names."""
        if rows.dtype == bool and rows.all():
            return self
        columns = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return self._with(**columns, features={name: value[rows] for name, value in self.features.items()})

    def matrix(self, features: Sequence[str]) -> np.ndarray:
        """(rows, features), with NaN for a feature that is not here."""
        absent = np.full(len(self), np.nan)
        return np.column_stack([self.features.get(name, absent) for name in features])

    def label_numbers(self) -> np.ndarray:
        return self._numbers(self.label_name, self.labels)

    def label_classes(self) -> np.ndarray:
        """As text, in which 1, 1.0 and "1" are one class."""
        return np.array([_name(label) for label in self.labels], object)

    @property
    def labelled(self) -> np.ndarray:
        return np.array([label is not None for label in self.labels], bool)

    def _with(self, **changes: Any) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def _look_up(self, values: Values) -> list[Any]:
        known = {tuple(map(_name, k)) if isinstance(k, tuple) else _name(k): v for k, v in values.items()}
        return [
            known.get((person, trial), known.get((person, text), known.get(person)))
            for person, trial, text in zip(self.people, self.trials, self.texts, strict=True)
        ]

    def _column(self, name: str, values: Any, dtype: type) -> np.ndarray:
        column: np.ndarray = np.array(values, dtype)
        if column.shape != self.people.shape:
            raise InputError(f"“{name}” has {column.size} values for {len(self)} rows.")
        return column

    def _labels(self, labels: Iterable[Any]) -> np.ndarray:
        return self._column("labels", [label if _name(label) else None for label in labels], object)

    def _numbers(self, name: str, values: Any) -> np.ndarray:
        numbers = np.full(len(self), np.nan) if values is None else as_floats(name, values)
        return self._column(name, np.where(np.isinf(numbers), np.nan, numbers), float)

    def _paths(self, trajectories: ArrayLike) -> np.ndarray:
        shape = (len(self), POINTS, 3)
        try:
            paths = np.asarray(trajectories, float) if len(self) else np.empty(shape)
        except ValueError:
            paths = np.empty(0)
        if paths.shape != shape or not np.isfinite(paths).all():
            raise InputError(f"Each row needs a trajectory of {POINTS} points, as `resample` gives it.")
        return paths


def _name(value: Any) -> str:
    """Empty for a missing value. A data frame turns a column of 1, 2 and a gap into 1.0, 2.0 and NaN."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return "" if str(value) in ("None", "nan", "<NA>") else str(value)


def _columns(features: Any) -> dict[str, Any]:
    """Of a mapping, or of a pandas or Polars data frame."""
    names = () if features is None else getattr(features, "columns", features)
    return {name: features[name] for name in names}


def _occurrences(keys: Iterable[Any]) -> np.ndarray:
    """For each key, how often it has come up so far, counting itself."""
    seen: Counter[Any] = Counter()
    counts = []
    for key in keys:
        seen[key] += 1
        counts.append(seen[key])
    return np.array(counts, int)
