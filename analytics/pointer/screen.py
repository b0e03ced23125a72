"""Tells the reading matter on the screen from the menus and banners around it."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.jit import kernel
from analytics.visit import Visit
from analytics.visit.scene import BOTTOM, FROM_X, FROM_Y, LEFT, RIGHT, TO_X, TO_Y, TOP, Views
from analytics.visit.wire import DOCUMENT_FRAME, MAX_FRAMES, Rows, Table

WIDEST_SIDEBAR_PX = 400
READING_LINE = 0.4  # of the screen's height
# A box draws the eyes as far as words fill it; a figure or a short heading still draws some.
WORD_PX2, LEAST_FILL = 1200, 0.3


class Screens(NamedTuple):
    """What each view offers to read."""

    fill: Floats  # per piece: how much there is to read in its area, up to 1; 0 outside the reading
    lead_block: Rows  # the block at the reading line, or -1
    column_x: Floats  # the middle of the reading matter
    length_s: Floats  # how long all of it takes a slow reader


def reading_frames(visit: Visit) -> Mask:
    """For each frame, whether it holds the reading, which may be in a scroller or a fixed pane."""
    boxes = visit.tables[Table.BOXES]
    boxes = boxes[boxes[:, 6] > 0][::-1]
    _, _, _, frame, _, _, width, height = boxes[np.unique(boxes[:, 1], return_index=True)[1]].T
    heights = np.bincount(frame, height, MAX_FRAMES)
    widths = np.bincount(frame, width.astype(float) * height, MAX_FRAMES) / np.maximum(heights, 1)
    screen_width, screen_height = visit.tables[Table.VIEWPORT][:, 1:3].max(axis=0, initial=0)

    reading = (widths >= min(WIDEST_SIDEBAR_PX, 0.6 * screen_width)) & (heights >= screen_height / 3)
    scroll = visit.tables[Table.SCROLL]
    if not reading.any():
        reading[DOCUMENT_FRAME if heights[DOCUMENT_FRAME] else heights.argmax()] = True
    if scroll[scroll[:, 1] == DOCUMENT_FRAME, 3].any():
        reading[DOCUMENT_FRAME] = True

    # A listing or table with its own scroll bar belongs to the text around it.
    frames = visit.tables[Table.FRAMES]
    for _, inner, parent, _, _, clip_width, _ in frames[
        np.unique(frames[:, 1], return_index=True)[1]
    ].tolist():
        reading[inner] |= reading[parent] and clip_width >= 0
    return reading


@kernel
def describe_views(views: Views, reading: Mask, block_words: Floats, block_length_s: Floats) -> Screens:
    """`block_words` is infinite for text whose words were not counted."""
    count, pieces = len(views.seen), views.pieces
    fill, lead_block = np.zeros(len(pieces)), np.full(count, -1)
    column_x, length_s = np.zeros(count), np.zeros(count)
    for view in range(count):
        width, height = views.seen[view, 2], views.seen[view, 3]
        total_area, best = 0.0, (np.inf, 0.0)
        for piece in range(views.starts[view], views.starts[view + 1]):
            left, right = float(pieces[piece, LEFT]), float(pieces[piece, RIGHT])
            top, bottom = float(pieces[piece, TOP]), float(pieces[piece, BOTTOM])
            # Whatever is put in the middle of the screen, such as a dialog, is there to be read.
            is_central = left < width / 2 < right and height / 4 < (top + bottom) / 2 < 3 * height / 4
            if not (reading[views.frames[piece]] or is_central):
                continue
            block, area = views.blocks[piece], (right - left) * (bottom - top)
            part = (pieces[piece, TO_X] - pieces[piece, FROM_X]) * (
                pieces[piece, TO_Y] - pieces[piece, FROM_Y]
            )
            fill[piece] = min(
                max(block_words[block] * max(part, 1e-9) * WORD_PX2 / max(area, 1.0), LEAST_FILL), 1.0
            )
            total_area += area
            column_x[view] += area * (left + right) / 2
            length_s[view] += block_length_s[block] * part
            rank = (max(top - READING_LINE * height, READING_LINE * height - bottom, 0.0), left - right)
            if rank < best:
                lead_block[view], best = block, rank
        column_x[view] /= max(total_area, 1.0)
    return Screens(fill, lead_block, column_x, length_s)
