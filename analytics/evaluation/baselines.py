"""Plain models to set a result against, and their predictions for people held out."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler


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
