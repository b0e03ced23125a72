from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.visit import intervals
from analytics.visit.arrays import tables_from_arrays
from analytics.visit.blocks import Block, read_blocks
from analytics.visit.scene import Anchors, Geometry, locate_in_order
from analytics.visit.wire import POINTER_TABLES, JoinedBatches, Rows, Table, decode_batches


@dataclass(frozen=True, eq=False)
class Visit:
    """Everything recorded while one reader had one page open.

    `tables` has every wire table, gaze included, as int32 rows in order of time. The `block` column in them
    numbers elements, which `element_blocks` turns into indices of `blocks`.
    """

    blocks: tuple[Block, ...]
    tables: dict[Table, Rows]
    known: Rows  # (n, 2): the intervals, in ms, that were recorded
    element_blocks: Rows
    element_rtl: Rows

    @classmethod
    def from_batches(cls, batches: Iterable[bytes]) -> Self:
        """Takes batches in any order. Repeats count once, and missing ones leave unknown time."""
        given = [bytes(data) for data in batches]
        joined = decode_batches(given)
        seqs, first = np.unique(joined.headers[:, 0], return_index=True)
        if not np.array_equal(seqs, joined.headers[:, 0]):
            joined = decode_batches([given[index] for index in first])

        blocks, element_blocks, element_rtl = read_blocks(joined)
        tables = {table: _by_time(rows) for table, rows in joined.tables.items()}
        tables[Table.LINES] = _line_sets(joined)
        defined = np.flatnonzero(element_blocks >= 0)
        for table in (Table.BOXES, Table.LINES):
            tables[table] = tables[table][np.isin(tables[table][:, 1], defined)]
        _, start_ms, duration_ms = joined.headers.T
        return cls(
            blocks, tables, intervals.union(start_ms, start_ms + duration_ms), element_blocks, element_rtl
        )

    @classmethod
    def from_arrays(
        cls, pointer: ArrayLike, scroll: ArrayLike, boxes: ArrayLike, viewport: ArrayLike, duration_ms: float
    ) -> Self:
        """A visit from your own cursor log.

        `pointer` is (n, 3): ms, x, y in the viewport. `scroll` is (m, 2): ms, vertical offset. `boxes` is
        (k, 4): left, top, right, bottom on the page, in the order that results keep. `viewport` is width
        and height.
        """
        tables = tables_from_arrays(pointer, scroll, boxes, viewport, duration_ms)
        elements = np.arange(len(tables[Table.BOXES]))
        blocks = tuple(Block(author_id=str(element)) for element in range(len(elements)))
        known = intervals.union(np.array([0]), np.array([round(duration_ms)]))
        return cls(blocks, tables, known, elements, np.zeros_like(elements))

    @property
    def duration_ms(self) -> int:
        return int(self.known[-1, 1]) if len(self.known) else 0

    @cached_property
    def visible(self) -> Rows:
        """The known intervals in which the page was showing, as it is taken to be until a row says not."""
        changes = np.vstack([[0, 1], self.tables[Table.VISIBILITY], [self.duration_ms, 0]])
        shown = np.flatnonzero(changes[:-1, 1])
        return intervals.intersection(self.known, intervals.union(changes[shown, 0], changes[shown + 1, 0]))

    @cached_property
    def pointer(self) -> Rows:
        """Mouse, touch and pen as one track of ms, x, y."""
        return _by_time(np.concatenate([self.tables[table] for table in POINTER_TABLES]))

    @cached_property
    def block_is_text(self) -> np.ndarray:
        return np.array([block.kind.is_text for block in self.blocks], bool)

    @cached_property
    def geometry(self) -> Geometry:
        scroll, viewport, frames, boxes, lines = (
            self.tables[table]
            for table in (Table.SCROLL, Table.VIEWPORT, Table.FRAMES, Table.BOXES, Table.LINES)
        )
        is_text = self.block_is_text[self.element_blocks]
        return Geometry(
            scroll, viewport, frames, boxes, lines, self.element_blocks, self.element_rtl, is_text
        )

    def locate(self, t_ms: ArrayLike, x: ArrayLike, y: ArrayLike, slack_px: float = 0) -> Anchors:
        """What lay under points of the layout viewport, at times in any order.

        A point that is on no block takes the nearest one within `slack_px`.
        """
        try:
            points = np.array(np.broadcast_arrays(t_ms, x, y), np.float64).reshape(3, -1)
        except ValueError:
            raise InputError("t_ms, x and y must be numbers, and equally many.") from None
        order = np.argsort(points[0], kind="stable")
        t_ms, x, y = points.take(order, axis=1)
        anchors = locate_in_order(self.geometry, t_ms, x, y, float(slack_px))
        for values in anchors:
            values[order] = values.copy()
        return anchors


def _by_time(rows: Rows) -> Rows:
    return rows[np.argsort(rows[:, 0], kind="stable")] if (rows[1:, 0] < rows[:-1, 0]).any() else rows


def _line_sets(joined: JoinedBatches) -> Rows:
    """Lines by time and element. Where two batches that touch in time both give a set, the later one wins."""
    lines = joined.tables[Table.LINES]
    source = np.repeat(np.arange(len(joined.headers)), joined.row_counts[:, Table.LINES])
    sets = lines[:, 0].astype(np.int64) << 32 | lines[:, 1]
    order = np.argsort(sets, kind="stable")
    sets, source = sets[order], source[order]
    return lines[order[source == source[np.searchsorted(sets, sets, side="right") - 1]]]
