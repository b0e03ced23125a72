"""Sound batches of every shape, with values both small and at their limits."""

import numpy as np
from hypothesis import strategies as st

from analytics.visit.wire import COLUMNS, Batch, Table


def cell(name, low, high):
    if name in ("block", "frame", "parent", "author_id", "topic"):
        return st.integers(low, 2 if name in ("author_id", "topic") else 4)
    return st.integers(max(low, -50), min(high, 900)) | st.sampled_from([low, high])


@st.composite
def batches(draw):
    start_ms, duration_ms = draw(st.integers(0, 20_000)), draw(st.integers(0, 20_000))
    tables = {}
    for table in draw(st.sets(st.sampled_from(Table), min_size=1) | st.just(set(Table))):
        cells = [cell(name, *limits) for name, limits in list(COLUMNS[table].items())[1:]]
        row = st.tuples(st.integers(start_ms, start_ms + duration_ms), *cells)
        tables[table] = np.array(sorted(draw(st.lists(row, min_size=1, max_size=4))))
    if Table.FRAMES in tables:
        tables[Table.FRAMES][:, 2] %= tables[Table.FRAMES][:, 1]
    text = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=8)
    strings = draw(st.tuples(text, text)) if Table.BLOCKS in tables else ()
    return Batch(draw(st.integers(0, 50)), start_ms, duration_ms, tables, strings)
