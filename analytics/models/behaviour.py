"""One student's reading of one page, as features."""

import math

import numpy as np
from numpy.typing import ArrayLike

SKIPPED_S_PER_WORD = 0.05  # 1,200 words a minute
_PATTERNS = {
    "jump_share": "Time jumping to another part",
    "follow_share": "Time following with the pointer",
    "scroll_stop_share": "Time scrolling and stopping",
    "slow_scroll_share": "Time scrolling slowly",
    "skim_share": "Time skimming past",
    "still_share": "Time with no movement",
}
FEATURE_LABELS = {
    "log_reading_s": "Reading time (log)",
    "log_s_per_word": "Time per word (log)",
    "read_share": "Share of the words read",
    "unevenness": "Unevenness of time over the page",
    **_PATTERNS,
    "gaze_share": "Webcam: time looking at the content",
    "gaze_read_share": "Webcam: share of the words looked at",
    "gaze_unevenness": "Webcam: unevenness over the page",
    "gaze_fixations_per_word": "Webcam: fixations per word",
}


def page_features(
    reading_s: float,
    pattern_s: ArrayLike,
    dwell_s: ArrayLike,
    words: ArrayLike,
    gaze_s: ArrayLike | None = None,
    fixations: int | None = None,
) -> dict[str, float]:
    """`pattern_s` has the six patterns' seconds; `dwell_s`, `words` and `gaze_s` have a value per block.

    What cannot be known, such as gaze without a webcam, is NaN.
    """
    patterns, lengths = np.asarray(pattern_s, float), np.asarray(words, float)
    total_words, seconds = float(lengths.sum()) or math.nan, max(reading_s, 1)
    features = dict.fromkeys(FEATURE_LABELS, math.nan)
    features["log_reading_s"], features["log_s_per_word"] = math.log(seconds), math.log(seconds / total_words)
    features["read_share"], features["unevenness"] = _coverage(np.asarray(dwell_s, float), lengths)
    features.update(zip(_PATTERNS, (patterns / (patterns.sum() or math.nan)).tolist(), strict=True))
    if gaze_s is not None:
        looked_s = np.asarray(gaze_s, float)
        features["gaze_share"] = min(float(looked_s.sum()) / seconds, 1)
        features["gaze_read_share"], features["gaze_unevenness"] = _coverage(looked_s, lengths)
    if fixations is not None:
        features["gaze_fixations_per_word"] = fixations / total_words
    return features


def _coverage(block_s: np.ndarray, words: np.ndarray) -> tuple[float, float]:
    """The share of words given time enough, and the share of time that would have to move to be even."""
    if not words.sum():
        return math.nan, math.nan
    text_s, shares = block_s * (words > 0), words / words.sum()
    uneven = np.abs(text_s / text_s.sum() - shares).sum() / 2 if text_s.any() else math.nan
    return float(shares[block_s >= SKIPPED_S_PER_WORD * words].sum()), float(uneven)
