"""What `train` and `apply` ask of each kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from analytics.errors import InputError
from analytics.models.dataset import Dataset
from analytics.models.estimates import Estimate
from analytics.models.features import choose_features, measured_rows
from analytics.models.kinds import Kind, Unit
from analytics.models.model import Model, SignalChoice
from analytics.models.report import Report
from analytics.models.settings import Settings

Tick = Callable[[float], object]  # takes the share done
Ratios = Iterator[dict[Unit, float]]
Estimated = tuple[list[Estimate], dict[str, str]]  # and why some people have none


class Errors(NamedTuple):
    """The held-out error of each person or each trial."""

    people: np.ndarray
    model: np.ndarray
    guess: np.ndarray  # the mean or the majority
    reading_time: np.ndarray | None
    simple: np.ndarray


@dataclass
class Findings:
    protocol: str
    errors: dict[Unit, Errors]
    estimates: list[Estimate]
    figures: dict[str, Any]
    tables: list[Report]
    charts: list[Report]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # to save with the model


class Method(ABC):
    """One kind of model on one dataset, of which it keeps the rows that it can learn from."""

    simple_model: ClassVar[str]
    labels: np.ndarray
    signal_choice: SignalChoice | None = None

    def __init__(self, kind: Kind, dataset: Dataset, settings: Settings) -> None:
        self.kind, self.dataset, self.settings = kind, dataset, settings
        self.features: list[str] = []
        self.classes: list[str] = []
        self.notes: list[str] = []
        self.keep(dataset.labelled, "with no label")
        self.prepare()

    def keep(self, rows: np.ndarray, why_not: str) -> None:
        """Narrows the dataset, says so in the report, and checks that enough people remain."""
        if left_out := np.sum(~rows):
            self.notes.append(f"Left out {left_out:,} of {len(rows):,} trials {why_not}.")
        self.dataset = self.dataset.select(rows)
        self.names, self.person = np.unique(self.dataset.people, return_inverse=True)
        self.passages = list(dict.fromkeys(self.dataset.trials))
        if self.names.size < self.kind.min_people:
            raise InputError(
                f"Too few people: testing this model on people that it never saw takes at least "
                f"{self.kind.min_people} with both data and a label, and this data has {self.names.size}. "
                f"{' '.join(self.notes)}".strip()
            )

    def take_features(self, own_sets: Sequence[Sequence[str]]) -> None:
        self.features, notes = choose_features(self.dataset, self.settings.features, own_sets)
        self.notes += notes
        self.keep(measured_rows(self.dataset, self.features), "with no feature available")

    def check_labels_vary(self) -> None:
        if np.ptp(self.labels) <= 1e-12 * np.abs(self.labels).max():
            raise InputError(f"“{self.dataset.label_name}” never varies, so there is nothing to learn.")

    def log_durations(self) -> np.ndarray | None:
        durations_s = self.dataset.durations_s
        return np.log(np.where(durations_s > 0, durations_s, np.nan)) if (durations_s > 0).any() else None

    @staticmethod
    @abstractmethod
    def new_estimator(settings: Settings) -> Any: ...

    @abstractmethod
    def prepare(self) -> None:
        """Sets `labels`, and whatever else does not depend on them."""

    @property
    @abstractmethod
    def fitted(self) -> Any:
        """The estimator, trained on everyone."""

    @abstractmethod
    def evaluate(self, tick: Tick) -> Findings: ...

    @abstractmethod
    def ratios(self) -> Ratios:
        """The held-out error over that of guessing: on the true labels, and then on each shuffle of them.

        All fitting and selection is done anew each time.
        """

    @staticmethod
    @abstractmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated: ...


def ratio(errors: np.ndarray, guess_errors: np.ndarray) -> float:
    return float(errors.mean() / guess_errors.mean()) if guess_errors.any() else 1.0
