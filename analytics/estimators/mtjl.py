"""Multi-trial joint learning, the reading-ability paper's model."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.arrays import known_mean
from analytics.errors import InputError
from analytics.evaluation.anova import screen_indicators
from analytics.evaluation.missing import centre_and_scale

RELAXATION = 1.6  # Boyd and others (2011), section 3.4.3
BALANCING_STEPS = 200  # after which the step size is fixed, as the proof of convergence asks


class MTJLRegressor(RegressorMixin, BaseEstimator):
    """Minimises  sum_i |X_i w_i + b_i - y|^2 + alpha sum_i |w_i|^2 + gamma |W|_*  (the paper's equation 4).

    X is (people, trials, indicators), used as given; (people, indicators) is a single trial. A trial that is
    all NaN is missing, and a single NaN counts as that trial's mean. A person's estimate is the mean over the
    trials that they have.

    The paper's reweighting (equations 7 to 9) takes hundreds of steps once W loses rank. This reaches the
    same optimum by ADMM, and stops when the duality gap proves the objective within `tol` of it.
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
        if not (0 <= self.alpha < np.inf and 0 <= self.gamma < np.inf):
            raise InputError("alpha and gamma must be finite, and cannot be negative.")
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
        self.n_iter_ = self.objective_.size - 1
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
        """The weights (trials, indicators), and the lowest objective so far, from before the first step."""
        gram = design.transpose(0, 2, 1) @ design
        # The floor keeps a trial with fewer people than indicators solvable when alpha is 0.
        gram += max(self.alpha, 1e-12 * gram.max(), 1e-100) * np.eye(design.shape[2])
        moments, total = (targets[:, None] @ design)[:, 0], np.sum(targets**2)
        spectra, bases = np.linalg.eigh(gram)

        def ridge(right: np.ndarray, extra: float = 0.0) -> np.ndarray:
            """Each trial's (gram + extra I)^-1 right."""
            return np.einsum("tij,tj->ti", bases, (right[:, None] @ bases)[:, 0] / (spectra + extra))

        def curvature(step: np.ndarray) -> float:
            return float(np.sum((step[:, None] @ gram)[:, 0] * step))

        weights, multiplier = ridge(moments), np.zeros_like(moments)
        rho, bound = float(np.median(spectra)), 0.0
        lowest, best, objectives = total, np.zeros_like(moments), [total]
        for step in range(self.max_iter):
            fitted, before = ridge(moments + rho * weights - multiplier, rho), weights
            relaxed = before + RELAXATION * (fitted - before)
            left, sizes, right = np.linalg.svd(relaxed + multiplier / rho, full_matrices=False)
            sizes = np.maximum(sizes - self.gamma / (2 * rho), 0)
            weights = (left * sizes) @ right
            multiplier += rho * (relaxed - weights)
            objective = total - 2 * np.sum(weights * moments) + curvature(weights) + self.gamma * sizes.sum()
            if objective < lowest:
                lowest, best = objective, weights
            objectives.append(lowest)
            # No singular value of the multiplier exceeds gamma / 2, so it bounds the optimum from below.
            rest = moments - multiplier
            bound = max(bound, total - np.sum(rest * ridge(rest)))
            if lowest - bound <= self.tol * bound + 1e-14 * total:
                break
            if step < BALANCING_STEPS:
                rho *= _balance(fitted - weights, fitted, rho * (weights - before), multiplier)
        return best, np.array(objectives)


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


def _balance(apart: np.ndarray, weights: np.ndarray, moved: np.ndarray, multiplier: np.ndarray) -> float:
    """The factor on rho that evens the two residuals, each as a share of what it is an error of."""
    tiny = np.finfo(float).tiny
    primal = np.linalg.norm(apart) * np.linalg.norm(multiplier) + tiny
    dual = np.linalg.norm(moved) * np.linalg.norm(weights) + tiny
    factor = float(np.clip(np.sqrt(primal) / np.sqrt(dual), 0.1, 10))
    return 1.0 if 0.5 < factor < 2 else factor


def _by_trial(values: np.ndarray) -> np.ndarray:
    if values.ndim > 3 or not values.size:
        raise InputError(f"X must be (people, trials, indicators), but has the shape {values.shape}.")
    return values if values.ndim == 3 else values[:, None]
