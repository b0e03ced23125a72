"""Multi-trial joint learning, the reading-ability paper's model."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.errors import InputError
from analytics.evaluation.anova import screen_indicators
from analytics.evaluation.missing import centre_and_scale, known_mean


class MTJLRegressor(RegressorMixin, BaseEstimator):
    """Minimises  sum_i |X_i w_i + b_i - y|^2 + alpha sum_i |w_i|^2 + gamma |W|_*  (the paper's equation 4).

    X is (people, trials, indicators), used as given; (people, indicators) is a single trial. A trial that is
    all NaN is missing, and a single NaN counts as that trial's mean. A person's estimate is the mean over the
    trials that they have.

    It iterates equations 7 to 9 until the duality gap proves the objective within `tol` of the optimum.
    """

    def __init__(
        self, alpha: float = 1.0, gamma: float = 1.0, tol: float = 1e-4, max_iter: int = 1000
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not (self.alpha >= 0 and self.gamma >= 0):
            raise InputError("alpha and gamma cannot be negative.")
        values, scores = validate_data(
            self, X, y, allow_nd=True, dtype=float, y_numeric=True, ensure_all_finite="allow-nan"
        )
        trials = self._learn_scaling(_by_trial(values), scores)
        present = ~np.isnan(trials).all(axis=2)
        self.trial_means_ = known_mean(trials, empty=0)
        self.trial_counts_ = present.sum(axis=0)
        targets = np.where(present, scores[:, None], np.nan)
        target_means = known_mean(targets, empty=scores.mean())
        # Centring each trial solves equation 8 once and for all.
        design = np.nan_to_num(trials - self.trial_means_).transpose(1, 0, 2)
        self.coef_, self.objective_ = self._solve(design, np.nan_to_num(targets - target_means).T)
        self.intercept_ = target_means - np.sum(self.trial_means_ * self.coef_, axis=1)
        self.n_iter_ = self.objective_.size
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Someone with none of the learned trials gets the training people's mean."""
        return known_mean(self.predict_trials(X), axis=1, empty=self._average())

    def predict_trials(self, X: ArrayLike) -> np.ndarray:
        """(people, trials): each trial's own estimate, or NaN."""
        check_is_fitted(self)
        values = validate_data(
            self, X, allow_nd=True, dtype=float, ensure_all_finite="allow-nan", reset=False
        )
        if (shape := _by_trial(values).shape[1:]) != self.coef_.shape:
            raise InputError(f"The model takes {self.coef_.shape} trials and indicators, not {shape}.")
        trials = self._scale(_by_trial(values))
        gaps = np.isnan(trials)
        estimates = np.sum(np.where(gaps, self.trial_means_, trials) * self.coef_, axis=2) + self.intercept_
        return np.where(gaps.all(axis=2) | (self.trial_counts_ == 0), np.nan, estimates)

    def _learn_scaling(self, trials: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return trials

    def _scale(self, trials: np.ndarray) -> np.ndarray:
        return trials

    def _average(self) -> float:
        return float(np.mean(self.intercept_ + np.sum(self.trial_means_ * self.coef_, axis=1)))

    def _solve(self, design: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights (trials, indicators), and the objective after each iteration."""
        identity = np.eye(design.shape[2])
        gram = design.transpose(0, 2, 1) @ design
        # The floor keeps a trial with fewer people than indicators solvable when alpha is 0.
        gram += max(self.alpha, 1e-12 * gram.max(), 1e-100) * identity
        inverse = np.linalg.inv(gram)
        moments, total = (targets[:, None] @ design)[:, 0], np.sum(targets**2)
        reweighting, smoothing, bound, objectives = identity, np.inf, 0.0, []
        for _ in range(self.max_iter):
            weights = np.linalg.solve(gram + self.gamma * reweighting, moments[:, :, None])[:, :, 0]
            _, singular, directions = np.linalg.svd(weights, full_matrices=len(weights) < len(identity))
            slope = moments - (gram @ weights[:, :, None])[:, :, 0]
            objectives.append(total - np.sum(weights * (moments + slope)) + self.gamma * singular.sum())
            # Any matrix with no singular value above gamma / 2 gives a lower bound on the optimum.
            left, sizes, right = np.linalg.svd(slope, full_matrices=False)
            rest = moments - (left * np.minimum(sizes, self.gamma / 2)) @ right
            bound = max(bound, total - np.sum(rest[:, None] @ inverse @ rest[:, :, None]))
            gap = objectives[-1] - bound
            if gap <= self.tol * bound + 1e-14 * total or not self.gamma:
                break
            # W W^T is often singular. A fixed epsilon stalls short of the optimum, so it follows the gap.
            smoothing = min(smoothing, gap / (self.gamma * singular.size))
            spectrum = np.hypot(np.pad(singular, (0, len(identity) - singular.size)), smoothing)
            reweighting = (directions.T / (2 * spectrum)) @ directions
        return weights, np.array(objectives)


class ReadingAbilityRegressor(MTJLRegressor):
    """MTJL on indicators standardised on the training people; `coef_` is per standard deviation.

    With `screen`, it keeps those that pass the ANOVA on the training people, or all if none does.
    """

    def __init__(
        self,
        alpha: float = 1.0,
        gamma: float = 1.0,
        screen: bool = False,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        super().__init__(alpha, gamma, tol, max_iter)
        self.screen = screen

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Never outside the range of the training scores."""
        return np.clip(super().predict(X), *self.score_range_)

    def _learn_scaling(self, trials: np.ndarray, scores: np.ndarray) -> np.ndarray:
        self.centre_, self.scale_ = centre_and_scale(trials)
        self.score_range_ = np.array([scores.min(), scores.max()])
        self.kept_ = np.ones(trials.shape[2], bool)
        if self.screen and (passed := screen_indicators(known_mean(trials, 1), scores).sensitive).any():
            self.kept_ = passed
        return self._scale(trials)

    def _scale(self, trials: np.ndarray) -> np.ndarray:
        return (trials - self.centre_) * (self.kept_ / self.scale_)


def _by_trial(values: np.ndarray) -> np.ndarray:
    if values.ndim > 3:
        raise InputError("X must be (people, trials, indicators).")
    return values if values.ndim == 3 else values[:, None]
