"""Plain models to set a result against, and their predictions for people held out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from analytics.evaluation.missing import centre_and_scale, standardised

# From the training rows' features and labels, the estimates for other rows' features.
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def the_mean(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.full(len(new), labels.mean())


def ridge(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """On standardised features, with a penalty of 1. Solved here, as a report calls it thousands of times."""
    scaling = centre_and_scale(known)
    design = standardised(known, *scaling)
    weights = np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ labels)
    return np.clip(labels.mean() + standardised(new, *scaling) @ weights, labels.min(), labels.max())


def estimate_held_out(
    learner: Learner, features: np.ndarray, labels: np.ndarray, splits: np.ndarray
) -> np.ndarray:
    """(splits, rows): each split's estimates for the rows that it holds out, and NaN for the others."""
    estimates = np.full(splits.shape, np.nan)
    for row, held_out in zip(estimates, splits, strict=True):
        row[held_out] = learner(features[~held_out], labels[~held_out], features[held_out])
    return estimates


def majority(labels: np.ndarray) -> int:
    return int(np.bincount(labels).argmax())


def reading_time_classifier() -> Any:
    """Takes one column of durations."""
    return make_pipeline(FunctionTransformer(np.log), StandardScaler(), LogisticRegression())


def shrinkage_classifier() -> Any:
    return make_pipeline(StandardScaler(), LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"))


def classify_held_out(
    classifier: Any, features: np.ndarray, labels: np.ndarray, held_out: np.ndarray
) -> np.ndarray:
    """Classes of the held-out trials, from a fit to the others; their majority, if they can teach nothing."""
    known, known_labels = features[~held_out], labels[~held_out]
    classes = np.unique(known_labels)
    varies = any(np.ptp(known[known_labels == label], axis=0).any() for label in classes)
    if classes.size < 2 or not varies:
        return np.full(held_out.sum(), majority(known_labels))
    return clone(classifier).fit(known, known_labels).predict(features[held_out])
