"""Heat that adds up across screens: cells belong to a block's content, not to pixels.

A text block has 64 cells along its text. A figure or table has 8 by 8, row by row.
"""

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Mask
from analytics.jit import kernel
from analytics.visit import Anchors
from analytics.visit.scene import FROM_X, FROM_Y, TO_X, TO_Y, Views

# In seconds of pointer movement, clicks, and seconds on the screen.
HEAT_LAYERS = ("movement", "clicks", "view")
SIDE = 8
CELLS = SIDE * SIDE
SCREEN_ROWS, SCREEN_COLUMNS = 9, 16


def point_heat(anchors: Anchors, weights: ArrayLike, block_count: int) -> Floats:
    """(blocks, 64): the weights of the points that fell in each cell."""
    hit = anchors.block >= 0
    along, across, down = anchors.text_fraction[hit], anchors.x_fraction[hit], anchors.y_fraction[hit]
    in_grid = _cell(down, SIDE) * SIDE + _cell(across, SIDE)
    cells = anchors.block[hit] * CELLS + np.where(np.isnan(along), in_grid, _cell(along, CELLS))
    heat = np.bincount(cells.astype(np.intp), np.broadcast_to(weights, hit.shape)[hit], block_count * CELLS)
    return heat.reshape(block_count, CELLS).astype(np.float64, copy=False)


@kernel
def view_heat(views: Views, view_s: Floats, block_is_text: Mask) -> tuple[Floats, Floats]:
    """The seconds on the screen of each cell, (blocks, 64), and of any part of each block, (blocks,)."""
    count, pieces = len(block_is_text), views.pieces
    heat, in_view_s, whole_s = np.zeros((count, CELLS)), np.zeros(count), np.zeros(count)
    counted_in = np.full(count, -1)
    for view, seconds in enumerate(view_s):
        for piece in range(views.starts[view], views.starts[view + 1]):
            block = views.blocks[piece]
            if counted_in[block] == view:  # two elements share one key
                continue
            counted_in[block] = view
            in_view_s[block] += seconds
            rows, columns = (CELLS, 1) if block_is_text[block] else (SIDE, SIDE)
            # A cell is on the screen if its middle is. Text is cut by height alone.
            top, bottom = int(pieces[piece, FROM_Y] * rows + 0.5), int(pieces[piece, TO_Y] * rows + 0.5)
            left, right = int(pieces[piece, FROM_X] * SIDE + 0.5), int(pieces[piece, TO_X] * SIDE + 0.5)
            if columns == 1:
                left, right = 0, 1
            if (bottom - top) * (right - left) == CELLS:
                whole_s[block] += seconds
                continue
            for row in range(top, bottom):
                for column in range(left, right):
                    heat[block, row * columns + column] += seconds
    for block in range(count):
        for cell in range(CELLS):
            heat[block, cell] += whole_s[block]
    return heat, in_view_s


def screen_heat(x_fraction: Floats, y_fraction: Floats, weights: Floats) -> Floats:
    """(9, 16): the weights of the points in each part of the screen."""
    inside = (x_fraction >= 0) & (x_fraction <= 1) & (y_fraction >= 0) & (y_fraction <= 1)
    cells = _cell(y_fraction[inside], SCREEN_ROWS) * SCREEN_COLUMNS + _cell(
        x_fraction[inside], SCREEN_COLUMNS
    )
    heat = np.bincount(cells.astype(np.intp), weights[inside], SCREEN_ROWS * SCREEN_COLUMNS)
    return heat.reshape(SCREEN_ROWS, SCREEN_COLUMNS).astype(np.float64, copy=False)


def attention_centre(grid: ArrayLike) -> tuple[float, float] | None:
    """The x and y fractions of the screen where micro-movements are densest, or None without any.

    It is the centre of mass of the heaviest 3 by 3 cells: the mean of all could fall between two busy places.
    """
    seconds = np.asarray(grid, np.float64)
    if not seconds.any():
        return None
    patches = np.lib.stride_tricks.sliding_window_view(np.pad(seconds, 1), (3, 3))
    row, column = np.unravel_index(patches.sum(axis=(2, 3)).argmax(), seconds.shape)
    patch, middles = patches[row, column], np.array([-0.5, 0.5, 1.5])
    x = column + np.average(middles, weights=patch.sum(axis=0))
    y = row + np.average(middles, weights=patch.sum(axis=1))
    return float(x / seconds.shape[1]), float(y / seconds.shape[0])


def _cell(fraction: Floats, cells: int) -> Floats:
    return np.minimum(np.floor(fraction * cells), cells - 1)
