"""The reading direction, where a recording shows it beyond doubt. Otherwise the researcher is asked."""

from collections.abc import Iterable

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.events import TrialEvents
from analytics.gaze.parameters import Direction
from analytics.gaze.recording import Fixations
from analytics.gaze.regressions import rightward

MIN_VOTES = 20
MIN_Z = 3.3  # a sign test at p < 0.001
MIN_AREAS = 20  # fewer may be pictures or buttons


def direction_of_areas(fixations: Fixations | None) -> Direction | None:
    """A text's interest areas are numbered in reading order."""
    if fixations is None or len(np.unique(fixations.area_id)) < MIN_AREAS:
        return None
    signs = np.sign(np.diff(fixations.area_id) * np.diff(fixations.area_left))
    return _clear_winner(signs[np.diff(fixations.area_top) == 0], share=0.9)


def direction_of_gaze(trials: Iterable[TrialEvents]) -> Direction | None:
    """Readers make many short saccades forward and fewer long ones back."""
    return _clear_winner(np.concatenate([[], *(rightward(events.saccades) for events in trials)]), share=0.6)


def _clear_winner(signs: Floats, share: float) -> Direction | None:
    right, left = (signs > 0).sum(), (signs < 0).sum()
    votes = right + left
    if votes < MIN_VOTES or max(right, left) < share * votes or abs(right - left) < MIN_Z * np.sqrt(votes):
        return None
    return "ltr" if right > left else "rtl"
