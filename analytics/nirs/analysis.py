"""The nested search, cut into short steps that can run in any order within a stage, in any process.

Stage one scores the settings. Stage two takes each fold's best and tries it on the people held out. Both run
on the true labels and on every shuffle of them, so the permutation test repeats the whole selection.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from analytics.errors import InputError
from analytics.evaluation.significance import shuffled_labels
from analytics.evaluation.splits import person_folds, trial_splits
from analytics.models.dataset import Dataset
from analytics.nirs.features import statistics_in
from analytics.nirs.labels import LABELINGS
from analytics.nirs.search import (
    MAX_CLASSES,
    Combination,
    Splits,
    best_combinations,
    channel_combinations,
    select_forward,
    vote_shares,
)
from analytics.nirs.settings import PAPER_STATISTICS, SHUFFLES, SearchSettings, View

FOLDS = 5
PAPER_RUNS, PAPER_TEST_SHARE = 5, 0.3
MAX_TRIALS = 2000
MIN_TRIALS_PER_CLASS = 5
DISTANCES_PER_STEP = 250_000_000  # about two seconds
FORWARD_SELECTION_TRIES = 15


@dataclass(frozen=True, eq=False)
class LabelledSignals:
    features: np.ndarray  # (trials, channels) of FEATURES
    channels: Sequence[str]
    labels: np.ndarray  # per trial, an index into `classes`
    classes: Sequence[str]
    people: np.ndarray
    durations_s: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """People are numbered as they come, so that the folds do not depend on what they are called."""
        names, ranked = dataset.label_classes().tolist(), LABELINGS["rating"].classes
        classes = [name for name in ranked if name in names] + sorted(set(names) - set(ranked))
        if len(classes) > MAX_CLASSES:
            raise InputError(f"The search tells at most {MAX_CLASSES} classes apart, and got {len(classes)}.")
        numbers: dict[str, int] = {}
        people = np.array([numbers.setdefault(person, len(numbers)) for person in dataset.people])
        labels = np.array([classes.index(name) for name in names])
        return cls(dataset.signals_in(), dataset.channels, labels, classes, people, dataset.durations_s)


class Choice(NamedTuple):
    view: View
    channels: Combination
    statistics: Sequence[int]
    k: int


def check_labels(labels: np.ndarray, people: np.ndarray) -> None:
    """Refuses what cannot be evaluated, before any time goes into decomposing it."""
    person_folds(people)
    if labels.size > MAX_TRIALS:
        raise InputError(f"The search takes at most {MAX_TRIALS:,} trials, and there are {labels.size:,}.")
    if np.sum(np.bincount(labels) >= MIN_TRIALS_PER_CLASS) < 2:
        raise InputError(f"The labels need two classes of at least {MIN_TRIALS_PER_CLASS} trials each.")


class Analysis:
    """Splits are numbered: the folds, then everyone (the final model), then the paper's runs."""

    def __init__(self, signals: LabelledSignals, settings: SearchSettings, shuffles: int = SHUFFLES) -> None:
        check_labels(signals.labels, signals.people)
        self.signals, self.settings, self.views = signals, settings, settings.views
        self.combinations = channel_combinations(len(signals.channels), settings.max_channels)
        self.held_out = person_folds(signals.people, FOLDS, settings.seed)
        self.final_split = len(self.held_out)
        self._training = np.vstack([~self.held_out, np.ones(signals.labels.size, bool)])
        self.paper_tests = trial_splits(signals.labels, PAPER_TEST_SHARE, PAPER_RUNS, settings.seed)
        shuffled = shuffled_labels(signals.labels, signals.people, shuffles, settings.seed)
        self.labelings = np.vstack([signals.labels, shuffled])

        sorts_per_step = DISTANCES_PER_STEP // max(signals.labels.size, 200) ** 2
        self._chunks = _chunks(len(self.combinations), sorts_per_step)
        sorts_per_test = FORWARD_SELECTION_TRIES if settings.forward_selection else 1
        self._tests = list(
            product(range(self.final_split), _chunks(shuffles + 1, sorts_per_step // sorts_per_test))
        )
        self.search_steps = len(self.views) * len(self._chunks)
        self.test_steps = len(self._tests)

    def search(self, step: int) -> np.ndarray:
        """The best of some combinations in one view, as from `best_combinations`."""
        view, chunk = self.views[step // len(self._chunks)], self._chunks[step % len(self._chunks)]
        features = statistics_in(self.signals.features, view)[..., PAPER_STATISTICS]
        candidates = self.combinations[chunk.start : chunk.stop]
        best = best_combinations(features, candidates, self.labelings, self._splits, self.settings.max_k)
        best[..., 1] += chunk.start
        return best

    def search_all(self, tick: Callable[[float], object]) -> np.ndarray:
        """In this process. `tick` is told the share done."""

        def search(step: int) -> np.ndarray:
            tick(step / self.search_steps)
            return self.search(step)

        return self.merge(map(search, range(self.search_steps)))

    def merge(self, searches: Iterable[np.ndarray]) -> np.ndarray:
        """All search steps, in order, to the best of each view: (views, splits, labelings, 3)."""
        best = np.full((len(self.views), len(self._splits.scored), len(self.labelings), 3), -1, np.int32)
        for step, found in zip(range(self.search_steps), searches, strict=True):
            so_far = best[step // len(self._chunks)]
            np.copyto(so_far, found, where=found[..., :1] > so_far[..., :1])
        return best

    def test(self, step: int, best: np.ndarray) -> np.ndarray:
        """How many trials of one fold some of the labelings get right."""
        fold, labelings = self._tests[step]
        truths = self.labelings[:, self.held_out[fold]]
        shares = (self.vote_shares(self.choice(best, fold, one), fold, one) for one in labelings)
        correct = np.zeros(len(self.labelings), np.int32)
        correct[labelings] = [
            np.sum(s.argmax(axis=1) == t) for s, t in zip(shares, truths[labelings], strict=True)
        ]
        return correct

    def choice(self, best: np.ndarray, split: int, labeling: int = 0) -> Choice:
        """What the training trials of a split choose."""
        view_index = best[:, split, labeling, 0].argmax()
        _, combination, k = best[view_index, split, labeling].tolist()
        view, channels = self.views[view_index], self.combinations[combination]
        if not self.settings.forward_selection:
            return Choice(view, channels, PAPER_STATISTICS, k)
        features = statistics_in(self.signals.features, view)[:, channels]
        within = Splits.by_person(self._training[[split]], self.signals.people)
        return Choice(
            view, channels, *select_forward(features, self.labelings[labeling], within, self.settings.max_k)
        )

    def chosen_features(self, choice: Choice) -> np.ndarray:
        return statistics_in(self.signals.features, choice.view)[:, choice.channels][..., choice.statistics]

    def vote_shares(self, choice: Choice, fold: int, labeling: int = 0) -> np.ndarray:
        features, held_out = self.chosen_features(choice), self.held_out[fold]
        known_labels = self.labelings[labeling, ~held_out]
        return vote_shares(
            features[~held_out], known_labels, features[held_out], choice.k, len(self.signals.classes)
        )

    @cached_property
    def _splits(self) -> Splits:
        kinds = Splits.by_person(self._training, self.signals.people), Splits.by_test_set(self.paper_tests)
        return Splits(*map(np.vstack, zip(*kinds, strict=True)))


def _chunks(total: int, most: int) -> list[range]:
    size = -(-total // -(-total // max(most, 1)))  # even ones
    return [range(start, min(start + size, total)) for start in range(0, total, size)]
