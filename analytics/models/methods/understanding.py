"""Understanding from gaze or from page behaviour: an SVR for each text, averaged for each reader."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from analytics.arrays import group_means, known_mean
from analytics.estimators.understanding_svr import UnderstandingSVR
from analytics.evaluation.baselines import Learner, estimate_held_out, ridge, the_mean
from analytics.evaluation.significance import swapped_labels
from analytics.evaluation.splits import person_folds
from analytics.gaze.indicators import UNDERSTANDING_FEATURES
from analytics.models.dataset import Dataset
from analytics.models.estimates import Estimate
from analytics.models.kinds import Unit
from analytics.models.methods import understanding_report as extras
from analytics.models.methods.method import Errors, Estimated, Findings, Method, Ratios, Tick, ratio
from analytics.models.model import Model
from analytics.models.settings import Settings

LEAVE_ONE_OUT_READERS = 40
LEAVE_ONE_OUT_ROWS = 1000
FOLDS = 5  # beyond either
_COUNTS = ("fixation_count", "forward_saccade_count", "regression_count")


class Understanding(Method):
    simple_model = "Ridge regression on the same features"
    # Without text lengths, counts stand in for counts per character. The paper's table has "Velocity".
    own_features: ClassVar[Sequence[Sequence[str]]] = (
        [feature.name for feature in UNDERSTANDING_FEATURES],
        [*_COUNTS, "saccade_velocity_sd_deg_s"],
        [*_COUNTS, "Velocity"],
    )
    has_paper = True

    @staticmethod
    def new_estimator(settings: Settings) -> BaseEstimator:
        return UnderstandingSVR()

    def prepare(self) -> None:
        ratings = self.dataset.label_numbers()
        if self.settings.drop_gave_up and set(ratings) <= {1, 2, 3, 4, 5} and ratings.max() > 3:
            self.keep(ratings != 1, "rated 1 (gave up)")
        self.take_features(self.own_features)
        self.labels = self.dataset.label_numbers()
        self.check_labels_vary()
        self.values = self.dataset.matrix(self.features)
        is_small = self.names.size <= LEAVE_ONE_OUT_READERS and len(self.labels) <= LEAVE_ONE_OUT_ROWS
        self.reader_folds = person_folds(
            self.names, self.names.size if is_small else FOLDS, self.settings.seed
        )
        self.folds = self.reader_folds[:, self.person]

    @cached_property
    def fitted(self) -> BaseEstimator:
        return self.new_estimator(self.settings).fit(self.values, self.labels)

    def _learn(self, known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
        return self.new_estimator(self.settings).fit(known, labels).predict(new)

    def ratios(self) -> Ratios:
        swapped = swapped_labels(self.labels, self.person, self.settings.shuffles, self.settings.seed)
        return map(self._ratios, chain([self.labels], swapped))

    def _ratios(self, labels: np.ndarray) -> dict[Unit, float]:
        model, guess = (
            self._misses(self._held_out(self._learn, self.values, labels), labels),
            self._guess(labels),
        )
        return {unit: ratio(model[unit], guess[unit]) for unit in model}

    def _held_out(self, learner: Learner, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return known_mean(estimate_held_out(learner, values, labels, self.folds))

    def _misses(self, estimates: np.ndarray, labels: np.ndarray) -> dict[Unit, np.ndarray]:
        misses = estimates - labels
        return {"person": np.abs(group_means(misses, self.person)), "trial": np.abs(misses)}

    def _guess(self, labels: np.ndarray) -> dict[Unit, np.ndarray]:
        means = group_means(labels, self.person)
        guesses = known_mean(estimate_held_out(the_mean, means, means, self.reader_folds))
        by_text = self._held_out(the_mean, labels, labels)
        return {"person": np.abs(guesses - means), "trial": np.abs(by_text - labels)}

    def evaluate(self, tick: Tick) -> Findings:
        labels, times = self.labels, self.log_durations()
        estimates = self._held_out(self._learn, self.values, labels)
        model, guess = self._misses(estimates, labels), self._guess(labels)
        simple = self._misses(self._held_out(ridge, self.values, labels), labels)
        timed = {} if times is None else self._misses(self._held_out(ridge, times[:, None], labels), labels)
        people = {"person": self.names, "trial": self.dataset.people}
        errors = {u: Errors(people[u], model[u], guess[u], timed.get(u), simple[u]) for u in model}
        tick(0.2)
        readings = extras.Readings(
            self.dataset, self.features, self.names, self.person, labels, estimates, self.reader_folds
        )
        one_by_one = len(self.folds) == self.names.size
        return Findings(
            "Leaving one reader out at a time" if one_by_one else f"{FOLDS} folds by reader",
            errors,
            _estimates(self.dataset, estimates),
            *extras.describe(readings, errors, self.has_paper, tick),
        )

    @staticmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated:
        return _estimates(dataset, model.estimator.predict(dataset.matrix(model.card.features))), {}


class Behaviour(Understanding):
    own_features = ()
    has_paper = False


def _estimates(dataset: Dataset, by_text: np.ndarray) -> list[Estimate]:
    names, person = np.unique(dataset.people, return_inverse=True)
    readers = zip(names, [None] * names.size, group_means(by_text, person).tolist(), strict=True)
    texts = zip(dataset.people, dataset.trials, by_text.tolist(), strict=True)
    return [Estimate(*row) for row in (*readers, *texts)]
