"""k-NN that chooses its own channels, after Akincioglu, Aydemir, Cil and Baydere (2025)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.errors import InputError
from analytics.nirs.search import MAX_CLASSES, Splits, best_combinations, channel_combinations, vote_shares


class ChannelSearchKNN(ClassifierMixin, BaseEstimator):
    """Tries every combination of up to `max_channels` channels with every k up to `max_k`.

    X is (trials, channels, features), or (trials, channels). The paper chooses by accuracy on its test set.
    This chooses within the training set, leaving out one of `groups` (people), or else one trial, at a time.
    """

    def __init__(self, max_channels: int = 4, max_k: int = 25) -> None:
        self.max_channels = max_channels
        self.max_k = max_k

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, y = validate_data(self, X, y, allow_nd=True)
        check_classification_targets(y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        if self.classes_.size > MAX_CLASSES:
            raise InputError(f"The search tells at most {MAX_CLASSES} classes apart.")
        features = np.atleast_3d(features)
        everyone = np.ones((1, len(features)), bool)
        splits = Splits.by_person(everyone, np.arange(len(features)) if groups is None else groups)
        combinations = channel_combinations(features.shape[1], self.max_channels)
        best = best_combinations(features, combinations, self.labels_[None], splits, self.max_k)
        correct, combination, self.k_ = best[0, 0].tolist()
        self.channels_ = combinations[combination]
        self.selection_accuracy_ = correct / len(features)
        self.neighbours_ = features[:, self.channels_]
        return self

    def fit_chosen(self, X: ArrayLike, y: ArrayLike, k: int) -> Self:
        """Keeps all of X's channels and this k, which a wider search has chosen."""
        features, y = validate_data(self, X, y, allow_nd=True)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        self.neighbours_, self.k_ = np.atleast_3d(features), k
        self.channels_ = tuple(range(features.shape[1]))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        features = np.atleast_3d(validate_data(self, X, allow_nd=True, reset=False))[:, self.channels_]
        if features.shape[1:] != self.neighbours_.shape[1:]:
            raise InputError(f"The model was fitted on {self.neighbours_.shape[2]} features a channel.")
        return vote_shares(self.neighbours_, self.labels_, features, self.k_, self.classes_.size)

    def predict(self, X: ArrayLike) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]
