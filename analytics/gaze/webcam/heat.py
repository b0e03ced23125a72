"""Where on the page webcam gaze fell, no sharper than its measured error allows."""

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.recording import Fixations
from analytics.heatmap import CELLS, point_heat
from analytics.visit import Visit

PROBES = 64  # points that stand for one fixation's uncertainty
PROBE_PHASES = (np.arange(PROBES) % 4 + 0.5) / 4  # spread in time too, since the page may scroll meanwhile
# Readers look at content, so probes on blank space give their time to the rest. With fewer hits than this
# the fixation was probably on no block, and they give up only part of it.
CERTAIN_HITS = PROBES // 6
MIN_SIGMA_PX = 20
FIXATIONS_AT_ONCE = 2_000  # bounds memory


def fixation_heat(visit: Visit, fixations: Fixations, error_px: float) -> Floats:
    """(blocks, 64) seconds. Each fixation is a round Gaussian whose mean radius is `error_px`."""
    sigma_px = max(MIN_SIGMA_PX, error_px / np.sqrt(np.pi / 2))
    heat = np.zeros((len(visit.blocks), CELLS))
    for first in range(0, len(fixations), FIXATIONS_AT_ONCE):
        some = fixations[first : first + FIXATIONS_AT_ONCE]
        offsets = sigma_px * _probes(len(some))
        t_ms = some.start_ms[:, None] + some.duration_ms[:, None] * PROBE_PHASES
        x, y = some.x[:, None] + offsets.real, some.y[:, None] + offsets.imag
        anchors = visit.locate(t_ms.ravel(), x.ravel(), y.ravel())
        is_hit = ((anchors.block >= 0) & ~anchors.is_blank).reshape(-1, PROBES)
        seconds = some.duration_ms / 1000 / np.maximum(is_hit.sum(axis=1), CERTAIN_HITS)
        heat += point_heat(anchors, (seconds[:, None] * is_hit).ravel(), len(visit.blocks))
    return heat


def _probes(count: int) -> np.ndarray:
    """(count, PROBES) complex points on sunflower spirals, which cover a Gaussian evenly."""
    radii = np.sqrt(-2 * np.log((np.arange(PROBES) + 0.5) / PROBES))
    golden_angle = np.pi * (3 - np.sqrt(5))
    return np.outer(np.exp(1j * np.arange(count)), radii * np.exp(1j * golden_angle * np.arange(PROBES)))
