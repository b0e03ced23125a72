"""The parts of a page that reading is measured on."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from analytics.visit.wire import MAX_BLOCKS, JoinedBatches, Rows, Table


class BlockKind(IntEnum):
    PARAGRAPH = 0
    HEADING = 1
    LIST_ITEM = 2
    FIGURE = 3
    TABLE = 4
    CODE = 5

    @property
    def is_text(self) -> bool:
        """Whether a place in it is a fraction of its text, rather than of its width and height."""
        return self not in (BlockKind.FIGURE, BlockKind.TABLE)


@dataclass(frozen=True, slots=True)
class Block:
    author_id: str = ""
    text_hash: int = 0
    repeat: int = 0
    kind: BlockKind = BlockKind.PARAGRAPH
    level: int = 0
    words: int = 0
    topic: str = ""

    @property
    def key(self) -> str:
        """Names the block across visits and edits of the page."""
        return self.author_id or f"~{self.text_hash:x}.{self.repeat}"


def read_blocks(batches: JoinedBatches) -> tuple[tuple[Block, ...], Rows, Rows]:
    """The blocks in document order; and for each element, its block (or -1) and whether it runs leftward.

    An element is a block number on the wire. A page that redraws itself has several for one block.
    """
    kinds = tuple(BlockKind)
    source = np.repeat(np.arange(len(batches.strings)), batches.row_counts[:, Table.BLOCKS])
    _, first = np.unique(batches.tables[Table.BLOCKS][:, 1], return_index=True)
    rows, source = batches.tables[Table.BLOCKS][first], source[first]

    boxes = batches.tables[Table.BOXES][::-1]
    placed, last = np.unique(boxes[:, 1], return_index=True)
    order, placed_ms = np.full(MAX_BLOCKS, np.inf), np.full(MAX_BLOCKS, -1.0)
    order[placed] = boxes[last, 2]
    placed_ms[placed] = boxes[last, 0] + (boxes[last, 5] > 0) / 2

    newest: dict[str, tuple[int, Block]] = {}
    keys: dict[int, str] = {}
    by_age = np.argsort(placed_ms[rows[:, 1]], kind="stable")
    for row, batch in zip(rows[by_age].tolist(), source[by_age].tolist(), strict=True):
        _, element, kind, level, text_hash, repeat, words, _, author_id, topic = row
        strings = batches.strings[batch]
        author_id, topic = strings[author_id - 1] if author_id else "", strings[topic - 1] if topic else ""
        block = Block(author_id, text_hash, repeat, kinds[kind], level, words, topic)
        keys[element] = block.key
        newest[keys[element]] = element, block

    in_order = sorted(newest.values(), key=lambda pair: (order[pair[0]], pair[0]))
    index = {keys[element]: place for place, (element, _) in enumerate(in_order)}
    element_blocks = np.full(max(keys, default=-1) + 1, -1)
    element_blocks[list(keys)] = [index[key] for key in keys.values()]
    element_rtl = np.zeros_like(element_blocks)
    element_rtl[rows[:, 1]] = rows[:, 7]
    return tuple(block for _, block in in_order), element_blocks, element_rtl
