"""Trajectory classes, by nearest neighbours or by path features, in five folds by person."""

from abc import abstractmethod
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec.structs import replace

from analytics.arrays import group_means
from analytics.errors import InputError
from analytics.estimators.path_features import PathFeatureClassifier
from analytics.estimators.trajectory_knn import MAX_K, TrajectoryKNN, best_k, class_shares
from analytics.evaluation.baselines import majority
from analytics.evaluation.significance import shuffled_labels
from analytics.evaluation.splits import person_folds
from analytics.models.dataset import MAX_CLASSES, Dataset
from analytics.models.kinds import Unit
from analytics.models.methods.classes import Classifier, class_estimates
from analytics.models.methods.method import Estimated, Findings, Ratios, Tick, ratio
from analytics.models.model import Model
from analytics.models.report import Report, chart, table
from analytics.models.settings import Settings
from analytics.pointer.trajectories import PATH_FEATURES, mirrored, path_features

PATHS_FOR_A_HABIT = 5


class TrajectoryMethod(Classifier):
    simple_model = "Linear discriminant on path length and deviation"

    def prepare(self) -> None:
        if self.dataset.trajectories is None:
            raise InputError("This model takes pointer trajectories, and the data has none.")
        self.paths = self.dataset.trajectories
        classes, self.labels = np.unique(self.dataset.label_classes(), return_inverse=True)
        self.classes = classes.tolist()
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"“{self.dataset.label_name}” has {len(classes)} different values, and the model tells at "
                f"most {MAX_CLASSES} classes apart."
            )
        self.check_labels_vary()
        self.folds = person_folds(self.person, seed=self.settings.seed)
        self.measures = path_features(self.paths)

    @abstractmethod
    def fold_shares(self, fold: int, labels: np.ndarray) -> np.ndarray:
        """The class probabilities of the fold's held-out trajectories."""

    @abstractmethod
    def add_extras(self, findings: Findings) -> None: ...

    def _shares(self, labels: np.ndarray, tick: Tick = lambda done: None) -> np.ndarray:
        shares = np.empty((labels.size, len(self.classes)))
        for fold, held_out in enumerate(self.folds):
            tick(fold / len(self.folds))
            shares[held_out] = self.fold_shares(fold, labels)
        return shares

    def ratios(self) -> Ratios:
        seeds = np.random.default_rng(self.settings.seed).integers(2**32, size=self.settings.shuffles)
        shuffled = (shuffled_labels(self.labels, self.person, 1, seed)[0] for seed in seeds)
        return map(self._ratios, chain([self.labels], shuffled))

    def _ratios(self, labels: np.ndarray) -> dict[Unit, float]:
        return {"trial": ratio(self._shares(labels).argmax(axis=1) != labels, labels != majority(labels))}

    def evaluate(self, tick: Tick) -> Findings:
        simple = [list(PATH_FEATURES).index(name) for name in ("length", "deviation")]
        baselines = self.baselines(np.exp(self.measures[:, 0]), self.measures[:, simple])
        findings = self.findings(self._shares(self.labels, tick), baselines)
        findings.charts.append(self._mean_paths())
        self.add_extras(findings)
        return findings

    def _mean_paths(self) -> Report:
        paths = mirrored(self.paths) if self.settings.mirror else self.paths
        means = {name: paths[self.labels == i].mean(axis=0) for i, name in enumerate(self.classes)}
        series = {name: (mean[:, 1], -mean[:, 2]) for name, mean in means.items()}
        return chart("mean_paths", "The mean path of each class", "line", ("Across", "Up"), series)


class Neighbours(TrajectoryMethod):
    @staticmethod
    def new_estimator(settings: Settings) -> TrajectoryKNN:
        return TrajectoryKNN(mirror=settings.mirror)

    def prepare(self) -> None:
        super().prepare()
        self._searches: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    @cached_property
    def fitted(self) -> TrajectoryKNN:
        return self.new_estimator(self.settings).fit(self.paths, self.labels, self.person)

    def _nearest(self, fold: int, labels: np.ndarray) -> np.ndarray:
        """Each held-out trajectory's k neighbours. Distances ignore labels, so a fold is searched once."""
        if fold not in self._searches:
            known = np.flatnonzero(~self.folds[fold])
            search = TrajectoryKNN(MAX_K, self.settings.mirror)
            search.fit(self.paths[known], self.labels[known], self.person[known])
            rows, inner = search.selection_neighbours()
            outer = search.kneighbors(self.paths[self.folds[fold]])[1]
            self._searches[fold] = known[rows], known[inner], known[outer]
        rows, inner, outer = self._searches[fold]
        return outer[:, : best_k(labels, rows, inner)]

    def fold_shares(self, fold: int, labels: np.ndarray) -> np.ndarray:
        return class_shares(labels[self._nearest(fold, labels)], len(self.classes))

    def add_extras(self, findings: Findings) -> None:
        neighbours = findings.arrays["neighbours"] = np.full((self.labels.size, MAX_K), -1, np.int32)
        for fold, held_out in enumerate(self.folds):
            nearest = self._nearest(fold, self.labels)
            neighbours[held_out, : nearest.shape[1]] = nearest
        findings.figures["k"] = self.fitted.k_

    @staticmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated:
        # A training person's new path is never judged by their own earlier ones.
        groups = {name: group for group, name in enumerate(model.card.people) if name in training_people}
        own = [groups.get(person, -1) for person in dataset.people] if groups else None
        distances, indices = model.estimator.kneighbors(dataset.trajectories, own)
        shares = class_shares(model.estimator.labels_[indices], len(model.card.classes))
        found = zip(class_estimates(dataset, shares, model.card.classes), indices, distances, strict=True)
        return [replace(one, neighbours=model.neighbours(near, far)) for one, near, far in found], {}


class PathFeatures(TrajectoryMethod):
    @staticmethod
    def new_estimator(settings: Settings) -> PathFeatureClassifier:
        return PathFeatureClassifier()

    def prepare(self) -> None:
        super().prepare()
        self.measure_names = list(PATH_FEATURES.values())
        if np.median(np.bincount(self.person)) >= PATHS_FOR_A_HABIT:
            self.measures = _beside_habits(self.measures, self.person)
            self.measure_names += [f"{name}, against the person's usual" for name in PATH_FEATURES.values()]

    @cached_property
    def fitted(self) -> PathFeatureClassifier:
        return PathFeatureClassifier().fit(self.measures, self.labels)

    def fold_shares(self, fold: int, labels: np.ndarray) -> np.ndarray:
        held_out = self.folds[fold]
        shares, seen = np.zeros((held_out.sum(), len(self.classes))), np.unique(labels[~held_out])
        if seen.size == 1:
            shares[:, seen] = 1
        else:
            classifier = PathFeatureClassifier().fit(self.measures[~held_out], labels[~held_out])
            shares[:, seen] = classifier.predict_proba(self.measures[held_out])
        return shares

    def add_extras(self, findings: Findings) -> None:
        weights = self.fitted.coef_
        findings.tables.append(
            table(
                "weights",
                "Feature weights",
                ["Feature", *(f"Toward {name}" for name in self.classes[-len(weights) :])],
                zip(self.measure_names, *weights, strict=True),
                "Log odds per standard deviation. Related features share weight.",
            )
        )

    @staticmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated:
        measures, skipped = path_features(np.asarray(dataset.trajectories)), {}
        if model.estimator.n_features_in_ > len(PATH_FEATURES):
            names, person, counts = np.unique(dataset.people, return_inverse=True, return_counts=True)
            measures = _beside_habits(measures, person)
            reason = (
                f"The model compares a path with the person's usual, which takes {PATHS_FOR_A_HABIT} paths."
            )
            skipped = dict.fromkeys(set(names[counts < PATHS_FOR_A_HABIT]) - training_people, reason)
        estimates = class_estimates(dataset, model.estimator.predict_proba(measures), model.card.classes)
        return [estimate for estimate in estimates if estimate.person not in skipped], skipped


def _beside_habits(measures: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Slow for one person is quick for another, so each measure also counts from the person's own mean."""
    return np.hstack([measures, measures - group_means(measures, person)[person]])
