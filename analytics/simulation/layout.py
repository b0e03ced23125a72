"""Lays blocks out in one column, much as a browser would."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analytics.visit import Block, BlockKind
from analytics.visit.wire import DOCUMENT_FRAME, Rows, Table

COLUMN_PX, MARGIN_PX, GAP_PX = 720, 16, 18
WORD_PX, LINE_PX = 48, 26
MOST_LINES = 500
_BLOCKS_PER_BATCH = 16  # keeps the longest blocks within a batch's limits


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Placed(NamedTuple):
    box: Box
    lines: list[Box]  # from the box's corner; a figure has none


def lay_out(blocks: Sequence[Block], screen_width: int) -> list[Placed]:
    column = min(COLUMN_PX, screen_width - 2 * MARGIN_PX)
    placed, top = [], 3 * GAP_PX
    for block in blocks:
        indent = 24 if block.kind == BlockKind.LIST_ITEM else 0
        width, scale = column - indent, 1.5 if block.kind == BlockKind.HEADING else 1
        pitch, run = round(LINE_PX * scale), round(max(block.words, 1) * WORD_PX * scale)
        # Listings and tables leave much of each line empty.
        filled = width // 2 if block.kind in (BlockKind.CODE, BlockKind.TABLE) else width - WORD_PX // 2
        starts = range(0, run, filled)[:MOST_LINES] if block.kind != BlockKind.FIGURE else range(0)
        lines = [
            Box(0, row * pitch + 3, min(filled, run - start), pitch - 6) for row, start in enumerate(starts)
        ]
        box = Box((screen_width - column) // 2 + indent, top, width, len(lines) * pitch or width * 9 // 16)
        placed.append(Placed(box, lines))
        top += box.height + GAP_PX
    return placed


def geometry_tables(
    blocks: Sequence[Block], layout: list[Placed]
) -> Iterator[tuple[dict[Table, Rows], list[str]]]:
    """The tables and strings that describe the page at time 0, a batch at a time."""
    for first in range(0, len(blocks), _BLOCKS_PER_BATCH):
        numbers = range(len(blocks))[first : first + _BLOCKS_PER_BATCH]
        positions, described = {"": 0}, []
        for number in numbers:
            block = blocks[number]
            names = [positions.setdefault(name, len(positions)) for name in (block.author_id, block.topic)]
            described.append(
                [0, number, block.kind, block.level, block.text_hash, block.repeat, block.words, 0, *names]
            )
        boxes = [[0, number, number, DOCUMENT_FRAME, *layout[number].box] for number in numbers]
        lines = [[0, number, *line] for number in numbers for line in layout[number].lines]
        tables = {Table.BLOCKS: described, Table.BOXES: boxes, Table.LINES: lines}
        yield {table: np.array(rows) for table, rows in tables.items() if rows}, list(positions)[1:]
