"""Which indicators differ between good and poor readers, and which go with a label."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtr

from analytics.arrays import known_mean

SENSITIVE_P_VALUE = 0.05


class Screening(NamedTuple):
    """One value for each indicator; NaN where it cannot be tested."""

    poor_mean: np.ndarray
    good_mean: np.ndarray
    f: np.ndarray
    eta_squared: np.ndarray
    p_value: np.ndarray
    adjusted_p_value: np.ndarray  # by Holm's method

    @property
    def sensitive(self) -> np.ndarray:
        return self.adjusted_p_value < SENSITIVE_P_VALUE


def screen_indicators(values: np.ndarray, scores: np.ndarray) -> Screening:
    """One-way ANOVA of (people, indicators), between those above the median score and the rest.

    Each person counts once: their trials are not independent.
    """
    median = np.median(scores)
    good = scores > median if (scores > median).any() else scores >= median
    groups = values[~good], values[good]
    poor_mean, good_mean = map(known_mean, groups)
    poor_count, good_count = (np.sum(~np.isnan(group), axis=0) for group in groups)
    within = np.nansum((values - np.where(good[:, None], good_mean, poor_mean)) ** 2, axis=0)
    freedom = poor_count + good_count - 2
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        between = poor_count * good_count / (freedom + 2) * (good_mean - poor_mean) ** 2
        between = np.where(varies & (freedom > 0), between, np.nan)
        f, eta_squared = between * freedom / within, between / (between + within)
    p_value = fdtrc(1, freedom, f)
    return Screening(poor_mean, good_mean, f, eta_squared, p_value, holm(p_value))


def holm(p_values: np.ndarray) -> np.ndarray:
    tested = np.argsort(p_values)[: np.sum(~np.isnan(p_values))]
    adjusted = np.full(p_values.size, np.nan)
    adjusted[tested] = np.maximum.accumulate(p_values[tested] * np.arange(tested.size, 0, -1))
    return np.minimum(adjusted, 1)


def correlation(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Pearson's r and its two-sided p, over the pairs that have both values."""
    pairs = np.array([first, second])[:, ~np.isnan(first + second)]
    freedom = pairs.shape[1] - 2
    if freedom < 1 or not np.ptp(pairs, axis=1).all():
        return np.nan, np.nan
    r = float(np.corrcoef(pairs)[0, 1])
    return r, float(2 * stdtr(freedom, -abs(r) * np.sqrt(freedom / max(1 - r**2, 1e-300))))
