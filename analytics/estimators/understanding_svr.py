"""Support vector regression of felt understanding, after Lima Sanches, Augereau and Kise (2018)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.svm import SVR
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.evaluation.missing import centre_and_scale, standardised


class UnderstandingSVR(RegressorMixin, BaseEstimator):
    """An RBF SVR on standardised features, in which NaN counts as average. X is (texts, features).

    `C` and `epsilon` are meant for the paper's ratings, which span 3 points, and grow with the labels' range.
    Estimates stay within that range. Fitting is quadratic, so it draws at most `max_rows` rows.
    """

    def __init__(
        self, C: float = 1.0, epsilon: float = 0.1, gamma: float | None = None, max_rows: int = 2000
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.gamma = gamma
        self.max_rows = max_rows

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(
            self, X, y, dtype=float, y_numeric=True, ensure_all_finite="allow-nan"
        )
        self.centre_, self.scale_ = centre_and_scale(features)
        self.label_range_ = np.array([labels.min(), labels.max()], float)
        self.gamma_ = self.gamma or 1 / features.shape[1]
        rows = np.sort(np.random.default_rng(0).permutation(len(labels))[: self.max_rows])
        unit = np.ptp(self.label_range_) / 3 or 1
        machine = SVR(C=self.C * unit, epsilon=self.epsilon * unit, gamma=self.gamma_, tol=1e-3 * unit)
        machine.fit(standardised(features[rows], self.centre_, self.scale_), labels[rows])
        # Plain arrays, so that a saved model needs no pickle.
        self.support_vectors_, self.dual_coef_ = machine.support_vectors_, machine.dual_coef_[0]
        self.intercept_ = machine.intercept_[0]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        features = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        distances = cdist(
            standardised(features, self.centre_, self.scale_), self.support_vectors_, "sqeuclidean"
        )
        estimates = np.exp(-self.gamma_ * distances) @ self.dual_coef_ + self.intercept_
        return np.clip(estimates, *self.label_range_)
