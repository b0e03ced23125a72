"""Where on the screen gaze rested."""

import numpy as np

from analytics.arrays import Floats


def fixation_heat(
    x: Floats, y: Floats, duration_ms: Floats, x_edges: Floats, y_edges: Floats, spread: float
) -> Floats:
    """(rows, columns) of a grid: each fixation as a Gaussian of SD `spread`, as high as its duration."""

    def blur(edges: Floats) -> Floats:
        return np.exp(-0.5 * ((edges[1:, None] - edges[1:]) / spread) ** 2)

    known = np.isfinite(x + y + duration_ms)
    totals_ms, *_ = np.histogram2d(y[known], x[known], [y_edges, x_edges], weights=duration_ms[known])
    return blur(y_edges) @ totals_ms @ blur(x_edges)
