"""The simpler signals of time per block that other tools and the pointer paper use."""

import numpy as np

from analytics.arrays import Floats
from analytics.pointer import Thresholds
from analytics.pointer.moments import cut_into_moments
from analytics.visit import Visit
from analytics.visit.scene import BOTTOM, TOP, views_at


def _under_pointer(visit: Visit, t_ms: Floats, x: Floats, y: Floats, seconds: Floats) -> Floats:
    blocks = visit.locate(t_ms, x, y).block
    return np.bincount(blocks + 1, seconds, len(visit.blocks) + 1)[1:].astype(np.float64)


def micro_movements(visit: Visit) -> Floats:
    """The paper's signal: the time taken by small steps of the pointer within a block."""
    t_ms, x, y = visit.pointer.T.astype(np.float64)
    small = np.hypot(np.diff(x), np.diff(y)) < Thresholds().micro_px
    return _under_pointer(visit, t_ms[:-1], x[:-1], y[:-1], small * np.diff(t_ms) / 1000)


def hover(visit: Visit) -> Floats:
    moments = cut_into_moments(visit)
    return _under_pointer(visit, moments.last_ms, moments.x, moments.y, moments.seconds)


def centre_weighted_visibility(visit: Visit) -> Floats:
    """Each moment is shared by visible height, counted for more near the middle of the screen."""
    moments = cut_into_moments(visit)
    views = views_at(visit.geometry, moments.last_ms)
    view = np.repeat(np.arange(len(views.seen)), np.diff(views.starts))
    top, bottom = views.pieces[:, [TOP, BOTTOM]].T / views.seen[view, 3]
    weights = (bottom - top) * np.exp(-0.5 * (((top + bottom) / 2 - 0.4) / 0.25) ** 2)
    seconds = np.bincount(views.of_moment, moments.seconds)[view] * weights / np.bincount(view, weights)[view]
    return np.bincount(views.blocks, seconds, len(visit.blocks)).astype(np.float64)


def visibility_plus_hover(visit: Visit) -> Floats:
    return centre_weighted_visibility(visit) + hover(visit)
