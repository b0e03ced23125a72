"""What the models that give each trial a class share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from analytics.evaluation.baselines import (
    classify_held_out,
    majority,
    reading_time_classifier,
    shrinkage_classifier,
)
from analytics.evaluation.metrics import classification_metrics, confusion_matrix
from analytics.models.dataset import Dataset
from analytics.models.estimates import Estimate
from analytics.models.methods.method import Errors, Findings, Method
from analytics.models.report import table


class Classifier(Method):
    folds: np.ndarray  # (folds, trials), true where held out

    def held_out(self, classifier: Any, features_by_fold: Sequence[np.ndarray]) -> np.ndarray:
        predictions = np.empty_like(self.labels)
        for features, held_out in zip(features_by_fold, self.folds, strict=True):
            flat = features.reshape(self.labels.size, -1).astype(float)
            predictions[held_out] = classify_held_out(classifier, flat, self.labels, held_out)
        return predictions

    def baselines(self, durations_s: np.ndarray, simple: np.ndarray) -> list[np.ndarray]:
        """The classes from guessing, from reading time alone, and from the simple model's features."""
        return [
            # The majority of all trials: stricter than each fold's own, which balanced classes mislead.
            np.full(self.labels.size, majority(self.labels)),
            self.held_out(reading_time_classifier(), [durations_s] * len(self.folds)),
            self.held_out(shrinkage_classifier(), [simple] * len(self.folds)),
        ]

    def findings(self, shares: np.ndarray, baselines: Sequence[np.ndarray]) -> Findings:
        labels, predictions = self.labels, shares.argmax(axis=1)
        confusion = confusion_matrix(labels, predictions, len(self.classes))
        metrics = classification_metrics(confusion)
        aucs = [roc_auc_score(labels == label, shares[:, label]) for label in range(len(self.classes))]
        return Findings(
            f"{len(self.folds)} folds by person",
            {"trial": Errors(self.person, *(one != labels for one in (predictions, *baselines)))},
            class_estimates(self.dataset, shares, self.classes),
            {"auc": np.mean(aucs), **{name: metrics[name] for name in ("accuracy", "balanced_accuracy")}},
            [
                table(
                    "confusion",
                    "True against estimated classes",
                    ["True class", *(f"Estimated: {name}" for name in self.classes)],
                    ([name, *row] for name, row in zip(self.classes, confusion, strict=True)),
                ),
                table(
                    "classes",
                    "How well each class is told from the rest",
                    ["Class", "Trials", "AUC"],
                    zip(self.classes, confusion.sum(axis=1), aucs, strict=True),
                    "The area under the ROC curve: 0.5 is chance, and 1 is perfect.",
                ),
            ],
            [],
        )


def class_estimates(dataset: Dataset, shares: np.ndarray, classes: Sequence[str]) -> list[Estimate]:
    rows = zip(dataset.people, dataset.trials, shares.argmax(axis=1), shares.tolist(), strict=True)
    return [
        Estimate(person, trial, classes[best], shares=dict(zip(classes, own, strict=True)))
        for person, trial, best, own in rows
    ]
