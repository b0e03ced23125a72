"""The pointer paper's classifier: nearest neighbours among time-normalised trajectories."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.errors import InputError
from analytics.pointer.trajectories import mirrored

MAX_K = 25
SELECTION_TRIALS = 2000  # k is chosen on at most this many, evenly spread
DISTANCES_AT_ONCE = 4_000_000


class TrajectoryKNN(ClassifierMixin, BaseEstimator):
    """L2 k-NN, with the neighbours' class shares as probabilities. X is (trajectories, points, 3): s, x, y.

    Without `k`, it takes the one up to 25 with the best Brier score, leaving out one of `groups` (people),
    or else one trajectory, at a time. With `mirror`, paths to the left and to the right count as alike.
    Without it, X may also be flat: (trajectories, coordinates).
    """

    def __init__(self, k: int | None = None, mirror: bool = False) -> None:
        self.k = k
        self.mirror = mirror

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        trajectories, y = validate_data(self, X, y, allow_nd=True, ensure_min_samples=1 if self.k else 2)
        check_classification_targets(y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        _, self.groups_ = np.unique(
            range(len(self.labels_)) if groups is None else groups, return_inverse=True
        )
        paths = self._flat(trajectories)
        # Centred, so that single precision is enough far from the origin too.
        self.centre_ = paths.mean(axis=0)
        self.paths_ = (paths - self.centre_).astype(np.float32)
        self.norms_ = np.einsum("ij,ij->i", self.paths_, self.paths_)
        self.k_ = min(self.k, len(paths)) if self.k else best_k(self.labels_, *self.selection_neighbours())
        return self

    def kneighbors(self, X: ArrayLike, groups: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Distances and indices, (trajectories, k), nearest first, and from groups other than the given."""
        check_is_fitted(self)
        paths = self._flat(validate_data(self, X, allow_nd=True, reset=False)) - self.centre_
        own = None if groups is None else np.asarray(groups)
        indices = self._nearest(paths.astype(np.float32), self.k_, own)
        distances = [np.linalg.norm(self.paths_[near] - paths[i], axis=1) for i, near in enumerate(indices)]
        return np.array(distances), indices

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        indices = self.kneighbors(X)[1]
        return class_shares(self.labels_[indices], self.classes_.size)

    def predict(self, X: ArrayLike) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def selection_neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The stored trajectories that k is chosen on, and their nearest from other groups."""
        rows = np.arange(0, len(self.paths_), -(-len(self.paths_) // SELECTION_TRIALS))
        if self.groups_.max() == 0:
            raise InputError("Choosing k takes trajectories of at least two people.")
        return rows, self._nearest(self.paths_[rows], MAX_K, self.groups_[rows])

    def _flat(self, trajectories: np.ndarray) -> np.ndarray:
        if trajectories.ndim == 2 and not self.mirror:
            return trajectories
        check_trajectories(trajectories)
        paths = mirrored(trajectories) if self.mirror else trajectories
        return paths[:, :, 1:].reshape(len(paths), -1)

    def _nearest(self, paths: np.ndarray, k: int, groups: np.ndarray | None) -> np.ndarray:
        if groups is not None:
            k = min(k, len(self.paths_) - np.bincount(self.groups_)[groups[groups >= 0]].max(initial=0))
        indices = np.empty((len(paths), k), int)
        step = max(DISTANCES_AT_ONCE // len(self.paths_), 1)
        for rows in (slice(start, start + step) for start in range(0, len(paths), step)):
            ranks = (-2 * paths[rows]) @ self.paths_.T + self.norms_
            if groups is not None:
                ranks[groups[rows, None] == self.groups_] = np.inf
            near = np.argpartition(ranks, k - 1, axis=1)[:, :k]
            order = np.argsort(np.take_along_axis(ranks, near, axis=1), axis=1, kind="stable")
            indices[rows] = np.take_along_axis(near, order, axis=1)
        return indices


def check_trajectories(trajectories: np.ndarray) -> None:
    if trajectories.ndim != 3 or trajectories.shape[1] < 2 or trajectories.shape[2] != 3:
        raise InputError("Trajectories must be (trajectories, points, 3): seconds, x and y.")


def class_shares(neighbour_labels: np.ndarray, n_classes: int) -> np.ndarray:
    return (neighbour_labels[:, :, None] == np.arange(n_classes)).mean(axis=1)


def best_k(labels: np.ndarray, rows: np.ndarray, neighbours: np.ndarray) -> int:
    classes = np.eye(labels.max() + 1)
    shares = classes[labels[neighbours]].cumsum(axis=1) / np.arange(1, neighbours.shape[1] + 1)[:, None]
    return int(np.sum((shares - classes[labels[rows], None]) ** 2, axis=(0, 2)).argmin()) + 1
