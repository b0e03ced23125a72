"""The pointer paper's targeting and personal tracks: what a reader has yet to read, from simple to hard."""

import re

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Mask
from analytics.pointer.interests import MERGE_WITHIN_DEG
from analytics.pointer.topics import unit
from analytics.visit.wire import Rows

# 600 words a minute. Less time than this on a block is a glance, not a reading.
LEAST_READING_S_PER_WORD = 0.1
# A reader's own topics are those of their largest areas, which hold this share of their focus.
MAIN_SHARE = 0.8
MIDDLE_LEVEL = 2

_SENTENCE_END = re.compile(r"[.!?؟।]+(?:\s|$)|[。！？]")


def was_read(dwell_s: ArrayLike, words: ArrayLike) -> Mask:
    """A figure, which has no words, is taken as ten."""
    counted = np.where(np.asarray(words) > 0, words, 10)
    return np.asarray(dwell_s) >= LEAST_READING_S_PER_WORD * counted


def text_difficulty(text: str, words: int) -> float:
    """Grows with the length of words and of sentences, weighted as in the Automated Readability Index."""
    if not text or not words:
        return float("nan")
    sentences = sum(bool(part.strip()) for part in _SENTENCE_END.split(text))
    return 4.71 * len("".join(text.split())) / words + 0.5 * words / max(sentences, 1)


def target_topics(centres: ArrayLike, area_topics: ArrayLike, area_s: ArrayLike) -> tuple[Mask, Mask]:
    """For each topic, whether it is one of the reader's own, and whether it is adjacent to one of those."""
    directions = unit(np.asarray(centres, np.float64).reshape(-1, 3))
    seconds = np.asarray(area_s, np.float64)
    order = np.argsort(-seconds, kind="stable")
    is_main = np.cumsum(seconds[order]) - seconds[order] < MAIN_SHARE * seconds.sum()
    own = np.zeros(len(directions), bool)
    own[np.asarray(area_topics, np.int64)[order][is_main]] = True
    near = (directions @ directions[own].T >= np.cos(np.radians(MERGE_WITHIN_DEG))).any(axis=1)
    return own, near & ~own


def simple_to_hard(levels: ArrayLike, s_per_word: ArrayLike, difficulty: ArrayLike) -> Rows:
    """The blocks' order: by the instructor's level, then the class's pace, else the text. NaN is unknown.

    Pace and text have different units, so each stands as its rank among the blocks that have it.
    """
    by_pace, by_text = _ranks(s_per_word), _ranks(difficulty)
    within_level = np.nan_to_num(np.where(np.isnan(by_pace), by_text, by_pace), nan=0.5)
    return np.lexsort((within_level, np.nan_to_num(np.asarray(levels, np.float64), nan=MIDDLE_LEVEL)))


def _ranks(given: ArrayLike) -> Floats:
    """From 0 to 1, with equal values at one rank."""
    values = np.asarray(given, np.float64)
    known = np.sort(values[~np.isnan(values)])
    middles = (np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")) / 2
    return np.where(np.isnan(values), np.nan, middles / max(len(known), 1))
