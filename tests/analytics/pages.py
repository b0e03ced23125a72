"""Small visits written row by row."""

import numpy as np

from analytics.visit import BlockKind, Visit
from analytics.visit.wire import Batch, Table, encode_batch


class Page:
    def __init__(self, width=1000, height=800):
        self.rows, self.count = {}, 0
        self.add(Table.VIEWPORT, [0, width, height, 0, 0, width, height, 100])

    def add(self, table, *rows):
        self.rows.setdefault(table, []).extend(rows)
        return self

    def block(self, box, *, frame=0, kind=BlockKind.PARAGRAPH, words=60, rtl=0, lines=(), t=0, **given):
        number = self.count
        self.count += 1
        text_hash, order = given.get("text_hash", number), given.get("order", number)
        self.add(Table.BLOCKS, [t, number, kind, 0, text_hash, 0, words, rtl, 0, 0])
        self.add(Table.BOXES, [t, number, order, frame, *box])
        return self.add(Table.LINES, *([t, number, *line] for line in lines))

    def column(self, count, frame=0):
        """Paragraphs 600 wide and 180 high, one every 200 px."""
        for index in range(count):
            self.block((300, 200 * index, 600, 180), frame=frame)
        return self

    def batches(self, duration_ms, each_ms):
        tables = {
            table: np.array(sorted(rows, key=lambda row: row[0])) for table, rows in self.rows.items() if rows
        }
        for seq, start in enumerate(range(0, duration_ms, each_ms)):
            part = {table: rows[rows[:, 0] // each_ms == seq] for table, rows in tables.items()}
            yield encode_batch(Batch(seq, start, each_ms, part))

    def visit(self, duration_ms=10_000):
        return Visit.from_batches(self.batches(duration_ms, duration_ms))
