"""The array types that all modules share, callers' values as such arrays, and means that pass over gaps."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analytics.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.str_]


def as_floats(name: str, given: ArrayLike) -> Floats:
    """A list, array or data frame's column as a new array, with NaN for None and for masked values."""
    try:
        values = np.asanyarray(given)
        if values.dtype.kind == "U":  # Python's own texts are quoted plainly in the error
            values = values.astype(object)
        if values.dtype.kind not in "mM":
            return np.ma.filled(values.astype(np.float64, order="C"), np.nan)
    except TypeError:
        raise InputError(f"“{name}” must be a list or array of numbers.") from None
    except ValueError as error:
        cause = "rows of unequal length" if "sequence" in str(error) else str(error).rpartition(": ")[2]
        raise InputError(f"“{name}” must hold numbers, and holds {cause}.") from None
    raise InputError(f"“{name}” must hold numbers, not dates or time spans.")


def known_mean(values: np.ndarray, axis: int | tuple[int, ...] = 0, empty: float = np.nan) -> np.ndarray:
    """As `np.nanmean`, but a row with no values at all is no cause for a warning."""
    counts = np.sum(~np.isnan(values), axis=axis)
    return np.where(counts > 0, np.nansum(values, axis=axis) / np.maximum(counts, 1), empty)


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of each group's rows, for groups numbered from 0. NaN where a group has no value."""
    sums, counts = np.zeros((2, groups.max(initial=-1) + 1, *values.shape[1:]))
    np.add.at(sums, groups, np.nan_to_num(values))
    np.add.at(counts, groups, (~np.isnan(values)).astype(float))
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)


def span_means(values: Floats, starts: Indices, stops: Indices) -> Floats:
    """The mean of each `values[start:stop]`. NaN where a span has no value."""
    known = np.isfinite(values)
    sums, counts = (np.append(0, np.cumsum(terms)) for terms in (np.where(known, values, 0), known))
    with np.errstate(invalid="ignore"):
        return (sums[stops] - sums[starts]) / (counts[stops] - counts[starts])


def usual_step(times: Floats) -> float:
    """The median of the steps forward, or 0 if there is none."""
    steps = np.diff(times)
    return median(steps[steps > 0])


def median(values: Floats) -> float:
    """As `np.median` of values with no NaN, in a third of its time. 0 if there are none."""
    if not len(values):
        return 0.0
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2)
