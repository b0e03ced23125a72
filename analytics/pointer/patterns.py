"""The pointer paper's six behaviour patterns. The paper names them but gives no thresholds."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.pointer.moments import MOMENT_MS, Moments, changes, latest
from analytics.visit.wire import Rows


class Pattern(IntEnum):
    """In the paper's order, but from 0."""

    JUMP = 0
    MICRO_MOVEMENT = 1
    SCROLL_AND_STOP = 2
    SLOW_SCROLL = 3
    SCROLL_PAST = 4
    NO_MOVEMENT = 5

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = (
    "Jumped to another part",
    "Followed with the pointer",
    "Scrolled and stopped",
    "Scrolled slowly through",
    "Skimmed past",
    "No movement",
)


@dataclass(frozen=True)
class Thresholds:
    jump_px: float = 200
    jump_px_per_ms: float = 1
    micro_px: float = 50  # in one moment
    slack_px: float = 25  # how far outside a block the pointer still counts as on it
    stop_ms: float = 300
    passing_ms: float = 1_000
    slow_screens: float = 0.5  # in one scroll, or per second of a longer one
    still_ms: float = 10_000
    # A block's length, which caps what a still reader earns.
    word_s: float = 0.6
    shortest_block_s: float = 2
    figure_s: float = 30
    # How long an unchanged screen counts as read: its blocks' length, within these bounds.
    shortest_screen_s: float = 30
    longest_screen_s: float = 600


def classify(
    moments: Moments, pointer_block: Rows, lead_block: Rows, screen_height: Floats, thresholds: Thresholds
) -> Rows:
    """One pattern per moment. A pause keeps the pattern before it until the reader counts as still."""
    scrolled = page_moved(moments, lead_block)
    scrolling = moments.since_ms(scrolled) < thresholds.stop_ms
    pointing = moments.moved & ~scrolling

    patterns = _scroll_patterns(moments, scrolling, lead_block, screen_height, thresholds)
    by_pointer = pointing[latest(pointing | scrolling)]
    patterns[by_pointer] = Pattern.MICRO_MOVEMENT
    patterns[_jumps(moments, pointing, pointer_block, thresholds)] = Pattern.JUMP
    patterns[by_pointer & ~pointing & ~moments.present] = Pattern.NO_MOVEMENT
    patterns[moments.since_ms(moments.moved | scrolled) >= thresholds.still_ms] = Pattern.NO_MOVEMENT
    return patterns


def page_moved(moments: Moments, lead_block: Rows) -> Mask:
    """Scrolling, or another block at the reading line, as when a slide is turned."""
    turned = changes(lead_block) & (np.roll(lead_block, 1) >= 0) & ~moments.opens
    return (moments.scroll_px != 0) | turned


def _over_run(begins: Mask, values: Floats) -> Floats:
    """For each moment, the sum of the values over the run that it is in."""
    run = np.cumsum(begins)
    return np.bincount(run, values).astype(np.float64)[run]


def _scroll_patterns(
    moments: Moments,
    scrolling: Mask,
    lead_block: Rows,
    screen_height: Floats,
    thresholds: Thresholds,
) -> Rows:
    # A stint is one scroll and the pause after it.
    seconds, stints = moments.seconds, (changes(scrolling) & scrolling) | moments.opens
    screens = _over_run(stints, np.abs(moments.scroll_px) / np.maximum(screen_height, 1))
    scrolling_s = _over_run(stints, seconds * scrolling)
    slow = (screens > 0) & (screens <= thresholds.slow_screens * np.maximum(scrolling_s, 1))
    unhurried = slow & (1000 * _over_run(stints, seconds) >= thresholds.passing_ms)
    brief = 1000 * _over_run(changes(lead_block) | moments.opens, seconds) < thresholds.passing_ms
    patterns = np.where(slow, Pattern.SLOW_SCROLL.value, Pattern.SCROLL_AND_STOP.value)
    patterns[brief & ~unhurried] = Pattern.SCROLL_PAST
    return patterns


def _jumps(moments: Moments, pointing: Mask, pointer_block: Rows, thresholds: Thresholds) -> Mask:
    fast = pointing & (moments.step_px > thresholds.jump_px_per_ms * MOMENT_MS)
    begins = changes(fast)
    first, last = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1))
    distance_px = np.hypot(moments.x[last] - moments.x[first - 1], moments.y[last] - moments.y[first - 1])
    is_jump = (
        fast[first] & (distance_px > thresholds.jump_px) & (pointer_block[last] != pointer_block[first - 1])
    )
    return np.repeat(is_jump, last - first + 1)
