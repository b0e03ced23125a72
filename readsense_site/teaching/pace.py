"""How slowly the class reads each block."""

from collections.abc import Sequence

import numpy as np

from readsense_site.results.tally import Array
from readsense_site.teaching.outcomes import Sitting

# Time on anything shorter says more about its neighbours than about it.
LEAST_WORDS = 15
LEAST_READERS = 3


def seconds_per_word(sittings: Sequence[Sitting], layout: Sequence[int], words: Array) -> Array:
    """One student's, over the layout. NaN where they spent no time, or the block is too short to tell."""
    dwell_s = sum(each.tally.over(layout).per_block["dwell_s"] for each in sittings)
    return np.where((dwell_s > 0) & (words >= LEAST_WORDS), dwell_s / np.maximum(words, 1), np.nan)


def against_own_pace(pace: Array) -> Array:
    """So that a passage which only slow readers reach does not seem hard."""
    known = pace[~np.isnan(pace)]
    return pace / np.median(known) if len(known) else pace


def class_median(rows: Sequence[Array], blocks: int) -> Array:
    values = np.array(rows, np.float32).reshape(len(rows), blocks)
    enough = (~np.isnan(values)).sum(axis=0) >= LEAST_READERS
    medians = np.full(blocks, np.nan)
    if enough.any():
        medians[enough] = np.nanmedian(values[:, enough], axis=0)
    return medians
