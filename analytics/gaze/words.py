"""Reading measures for each word."""

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Indices


def word_measures(words: Indices, duration_ms: Floats, word_count: int) -> dict[str, NDArray[np.generic]]:
    """`words` is each fixation's word, or -1 beside the text; leave strays out.

    A word never fixated has a total time of 0, and NaN for the other times.
    """
    on_word = words >= 0
    visited, visited_ms = words[on_word], duration_ms[on_word]
    fixated, first = np.unique(words, return_index=True)
    fixated, first = fixated[fixated >= 0], first[fixated >= 0]
    elapsed_ms = np.append(0, np.cumsum(duration_ms))

    run_ends = np.append(np.flatnonzero(np.diff(words)) + 1, len(words))
    leaves = run_ends[np.searchsorted(run_ends, first, side="right")]
    furthest = np.maximum.accumulate(words)
    in_first_pass = furthest[first] == fixated
    passes = np.searchsorted(furthest, fixated, side="right")
    for n in np.flatnonzero(~in_first_pass):
        beyond = np.flatnonzero(words[first[n] :] > fixated[n])
        passes[n] = first[n] + beyond[0] if len(beyond) else len(words)

    def per_word(values: Floats) -> Floats:
        column = np.full(word_count, np.nan)
        column[fixated] = values
        return column

    back = np.flatnonzero(np.diff(visited) < 0)
    returns = np.setdiff1d(back + 1, np.unique(visited, return_index=True)[1])
    return {
        "fixation_count": np.bincount(visited, minlength=word_count),
        "first_fixation_ms": per_word(duration_ms[first]),
        "gaze_duration_ms": per_word(elapsed_ms[leaves] - elapsed_ms[first]),
        "go_past_ms": per_word(elapsed_ms[passes] - elapsed_ms[first]),
        "total_time_ms": np.bincount(visited, visited_ms, minlength=word_count).astype(float),
        "skipped": ~np.isin(np.arange(word_count), fixated[in_first_pass]),
        "regressions_in": np.bincount(visited[returns], minlength=word_count),
        "regressions_out": np.bincount(visited[back], minlength=word_count),
    }
