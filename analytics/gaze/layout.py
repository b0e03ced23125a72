"""The lines of a text, worked out from its word boxes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Indices, as_floats
from analytics.errors import InputError
from analytics.gaze.parameters import Direction

MANY_COLUMNS = 3


@dataclass(frozen=True)
class Layout:
    boxes: Floats  # (words, 4): left, top, right, bottom, in reading order
    line_of_word: Indices
    left: Floats  # this and the next two are per line
    right: Floats
    middle_y: Floats

    @classmethod
    def of(cls, word_boxes: ArrayLike) -> Self:
        boxes = as_floats("word_boxes", word_boxes)
        if boxes.ndim != 2 or boxes.shape[1] != 4 or not len(boxes):
            raise InputError("Word boxes must be one or more rows of left, top, right and bottom.")
        left, top, right, bottom = boxes.T
        if not (np.isfinite(boxes).all() and (right >= left).all() and (bottom >= top).all()):
            raise InputError("Each word box needs four numbers, with right after left and bottom below top.")
        overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
        height = bottom - top
        starts_line = np.append(True, overlap < np.minimum(height[1:], height[:-1]) / 2)
        first = np.flatnonzero(starts_line)
        middle_y = (np.minimum.reduceat(top, first) + np.maximum.reduceat(bottom, first)) / 2
        line_of_word = np.cumsum(starts_line) - 1
        return cls(
            boxes, line_of_word, np.minimum.reduceat(left, first), np.maximum.reduceat(right, first), middle_y
        )

    @property
    def direction(self) -> Direction | None:
        """The way that words follow each other along a line, or None if no line has two."""
        votes = np.sign(np.diff(self.boxes[:, 0]))[np.diff(self.line_of_word) == 0].sum()
        return None if votes == 0 else "ltr" if votes > 0 else "rtl"

    @property
    def is_scrambled(self) -> bool:
        """Whether lines often lie above the one before. In reading order, only a new column does."""
        up = np.count_nonzero(np.diff(self.middle_y) < 0)
        return bool(up > MANY_COLUMNS and 4 * up > len(self.middle_y))

    @property
    def spacing(self) -> float:
        """From one line to the next. A single line counts as generously spaced, having no rival."""
        steps = np.diff(self.middle_y)
        if (steps > 0).any():
            return float(np.median(steps[steps > 0]))
        return 2 * float(np.median(self.boxes[:, 3] - self.boxes[:, 1])) or 1.0

    def words_at(self, x: Floats, line: Indices) -> Indices:
        """The word under each fixation on its line, or -1. A space belongs to the nearer word."""
        words = np.full(len(x), -1)
        for number in np.unique(line[line >= 0]):
            on_line, members = np.flatnonzero(line == number), np.flatnonzero(self.line_of_word == number)
            members = members[np.argsort(self.boxes[members, 0], kind="stable")]
            left, top, right, bottom = self.boxes[members].T
            nearest = np.searchsorted((right[:-1] + left[1:]) / 2, x[on_line], side="right")
            # Tight boxes leave out the spaces. A hole in the line is wider than a space.
            margin = min(np.median(left[1:] - right[:-1]), (bottom - top).max()) if len(members) > 1 else 0
            margin = max(margin, 0)
            inside = (left[nearest] - margin <= x[on_line]) & (x[on_line] < right[nearest] + margin)
            words[on_line[inside]] = members[nearest[inside]]
        return words
