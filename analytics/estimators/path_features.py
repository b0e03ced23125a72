"""Trajectory classes from the shape and timing of a path, beside the paper's k-NN."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.estimators.trajectory_knn import check_trajectories
from analytics.evaluation.missing import centre_and_scale, standardised
from analytics.pointer.trajectories import path_features


class PathFeatureClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression on standardised path features.

    X is (trajectories, points, 3): s, x, y; or (trajectories, features), as `path_features` gives them.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, y = validate_data(self, X, y, allow_nd=True, dtype=float)
        features = _features(values)
        self.centre_, self.scale_ = centre_and_scale(features)
        linear = LogisticRegression(C=self.C, max_iter=1000)
        linear.fit(standardised(features, self.centre_, self.scale_), y)
        self.classes_, self.coef_, self.intercept_ = linear.classes_, linear.coef_, linear.intercept_
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        features = _features(validate_data(self, X, allow_nd=True, dtype=float, reset=False))
        scores = standardised(features, self.centre_, self.scale_) @ self.coef_.T + self.intercept_
        return softmax(np.pad(scores, ((0, 0), (self.classes_.size - len(self.coef_), 0))), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]


def _features(values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        return values
    check_trajectories(values)
    return path_features(values)
