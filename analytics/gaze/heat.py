"""Where on the screen gaze rested."""

import numpy as np

from analytics.gaze.recording import Floats


def fixation_heat(
    x: Floats, y: Floats, duration_ms: Floats, column_x: Floats, row_y: Floats, spread: float
) -> Floats:
    """(rows, columns): each fixation as a Gaussian of SD `spread`, as high as its duration in ms."""
    known = np.isfinite(x + y + duration_ms)
    across = np.exp(-0.5 * ((column_x - x[known, None]) / spread) ** 2)
    down = np.exp(-0.5 * ((row_y - y[known, None]) / spread) ** 2)
    return (down * duration_ms[known, None]).T @ across
