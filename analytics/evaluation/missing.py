"""Means and scales of values with gaps, where a column with no values at all is no cause for a warning."""

import numpy as np


def known_mean(values: np.ndarray, axis: int | tuple[int, ...] = 0, empty: float = np.nan) -> np.ndarray:
    counts = np.sum(~np.isnan(values), axis=axis)
    return np.where(counts > 0, np.nansum(values, axis=axis) / np.maximum(counts, 1), empty)


def centre_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation along the last axis. What never varies gets a scale of 1."""
    rows = values.reshape(-1, values.shape[-1])
    centre = known_mean(rows, empty=0)
    scale = np.sqrt(known_mean((rows - centre) ** 2, empty=0))
    return centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1)


def standardised(values: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A gap counts as average."""
    return np.nan_to_num((values - centre) / scale)


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of each group's rows, for groups numbered from 0. NaN where a group has no value."""
    sums, counts = np.zeros((2, groups.max() + 1, *values.shape[1:]))
    np.add.at(sums, groups, np.nan_to_num(values))
    np.add.at(counts, groups, ~np.isnan(values))
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
