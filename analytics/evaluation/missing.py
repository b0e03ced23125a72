"""Standardising features that have missing values."""

import numpy as np

from analytics.arrays import known_mean


def centre_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation along the last axis. What never varies gets a scale of 1."""
    rows = values.reshape(-1, values.shape[-1])
    centre = known_mean(rows, empty=0)
    scale = np.sqrt(known_mean((rows - centre) ** 2, empty=0))
    return centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1)


def standardised(values: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A gap counts as average."""
    return np.nan_to_num((values - centre) / scale)
