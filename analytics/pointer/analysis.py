"""From a visit to its patterns, time per block and heat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats
from analytics.heatmap import point_heat, screen_heat, view_heat
from analytics.pointer.dwell import FIXATION_S, share_time
from analytics.pointer.moments import Moments, changes, cut_into_moments
from analytics.pointer.patterns import Pattern, Thresholds, classify, page_moved
from analytics.pointer.screen import describe_views, reading_frames
from analytics.visit import Visit
from analytics.visit.scene import Views, views_at
from analytics.visit.wire import CLICK, Rows, Table

# Raise this when results change, so that stored ones are computed again.
METHOD_VERSION = 1
MAX_CLICKS = 50_000
DEFAULT_THRESHOLDS = Thresholds()

# How a moment counts toward focus: not by its shares, by them, or by them up to each block's length.
_AWAY, _DWELL_ONLY, _ACTIVE, _STILL = -1, 0, 1, 2


@dataclass(frozen=True, eq=False)
class VisitAnalysis:
    """Arrays of length k run over `visit.blocks`."""

    dwell_s: Floats  # (k,) the estimated time spent looking at each block
    focus_s: Floats  # (k,) the paper's weight of interest
    in_view_s: Floats  # (k,) reading time with any part of the block on the screen
    reading_s: float  # visible, known time, less the time after a reader walked away
    pattern_s: Floats  # (6,) adds up to all visible, known time
    timeline: Rows  # (n, 4): start_ms, end_ms, pattern, block or -1
    heat: NDArray[np.float32]  # (3, k, 64), by HEAT_LAYERS
    attention: Floats  # (9, 16) seconds of micro-movement over the screen


def block_dwell(visit: Visit) -> Floats:
    """The estimated seconds spent looking at each of `visit.blocks`."""
    return analyse_visit(visit).dwell_s


def analyse_visit(visit: Visit, thresholds: Thresholds = DEFAULT_THRESHOLDS) -> VisitAnalysis:
    count, moments = len(visit.blocks), cut_into_moments(visit)
    seconds, last_ms = moments.seconds, moments.last_ms
    views = views_at(visit.geometry, last_ms)
    words = np.array([block.words for block in visit.blocks], np.float64)
    reading, length_s = reading_frames(visit), _block_lengths_s(visit, words, thresholds)
    screens = describe_views(
        views, reading, np.where(visit.block_is_text & (words == 0), np.inf, words), length_s
    )
    lead_block = screens.lead_block[views.of_moment]

    # A pointer parked on a menu is on nothing.
    anchors = visit.locate(last_ms, moments.x, moments.y, thresholds.slack_px)
    in_reading = (anchors.block >= 0) & reading[anchors.frame]
    on_menu = (anchors.block >= 0) & ~in_reading & (moments.since_ms(moments.moved) < thresholds.stop_ms)
    pointer_block = np.where(in_reading | on_menu, anchors.block, -1)
    patterns = classify(moments, pointer_block, lead_block, views.seen[views.of_moment, 3], thresholds)

    scrolled = page_moved(moments, lead_block)
    allowed_s = np.clip(screens.length_s, thresholds.shortest_screen_s, thresholds.longest_screen_s)
    away = moments.since_ms(moments.moved | scrolled | moments.opens) >= 1000 * allowed_s[views.of_moment]
    pointed_at = (patterns == Pattern.MICRO_MOVEMENT) & (pointer_block >= 0)
    unfocused = (patterns == Pattern.JUMP) | (patterns == Pattern.SCROLL_PAST)
    accounts = np.select(
        [away, pointed_at | unfocused, patterns == Pattern.NO_MOVEMENT], [_AWAY, _DWELL_ONLY, _STILL], _ACTIVE
    )
    shares_s = np.zeros((3, count))
    scrolling = moments.since_ms(scrolled) < thresholds.stop_ms
    share_time(moments, scrolling, on_menu, views, screens, accounts, shares_s)
    dwell_s = shares_s.sum(axis=0)
    focus_s = shares_s[_ACTIVE] + np.minimum(shares_s[_STILL], length_s)
    focus_s += np.bincount(pointer_block[pointed_at], seconds[pointed_at], count)

    view_s = np.bincount(views.of_moment, seconds * ~away, len(views.seen)).astype(np.float64)
    in_view, in_view_s = view_heat(views, view_s, visit.block_is_text)
    movement = point_heat(anchors, seconds * moments.moved, count)
    micro = (
        (patterns == Pattern.MICRO_MOVEMENT) & (moments.step_px > 0) & (moments.step_px < thresholds.micro_px)
    )
    blocks = np.select([away, patterns <= Pattern.MICRO_MOVEMENT], [-1, pointer_block], lead_block)
    return VisitAnalysis(
        dwell_s=np.where(dwell_s < FIXATION_S, 0, dwell_s),
        focus_s=np.where(focus_s < FIXATION_S, 0, focus_s),
        in_view_s=in_view_s,
        reading_s=float(view_s.sum()),
        pattern_s=np.bincount(patterns, seconds, len(Pattern)).astype(np.float64),
        timeline=_timeline(moments, patterns, blocks),
        heat=np.array([movement, _click_heat(visit), in_view], np.float32),
        attention=_attention(moments, views, np.flatnonzero(micro)),
    )


def _block_lengths_s(visit: Visit, words: Floats, thresholds: Thresholds) -> Floats:
    """How long each block takes a slow reader. One with no word count is taken as a figure."""
    least_s = np.where(visit.block_is_text & (words > 0), thresholds.shortest_block_s, thresholds.figure_s)
    return np.maximum(words * thresholds.word_s, least_s)


def _timeline(moments: Moments, patterns: Rows, blocks: Rows) -> Rows:
    begins = changes(patterns) | changes(blocks) | moments.opens
    ends_ms = moments.end_ms[np.roll(begins, -1)]
    return np.column_stack([moments.start_ms[begins], ends_ms, patterns[begins], blocks[begins]])


def _click_heat(visit: Visit) -> Floats:
    actions = visit.tables[Table.ACTIONS]
    t_ms, _, x, y = actions[actions[:, 1] == CLICK][:MAX_CLICKS].T
    return point_heat(visit.locate(t_ms, x, y), 1.0, len(visit.blocks))


def _attention(moments: Moments, views: Views, micro: Rows) -> Floats:
    left, top, width, height = views.seen[views.of_moment[micro]].T
    x, y = (moments.x[micro] - left) / np.maximum(width, 1), (moments.y[micro] - top) / np.maximum(height, 1)
    return screen_heat(x, y, moments.seconds[micro])
