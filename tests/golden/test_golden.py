import json
from pathlib import Path

import pytest

from analytics.visit.wire import Table, check_batch, decode_batch

BATCHES = sorted(Path(__file__).parent.glob("*.bin"))


@pytest.mark.parametrize("path", BATCHES, ids=lambda path: path.stem)
def test_python_reads_what_the_snippet_writes(path):
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    batch = decode_batch(path.read_bytes())

    assert check_batch(path.read_bytes()).seq == expected["seq"]
    assert {
        "seq": batch.seq,
        "start_ms": batch.start_ms,
        "duration_ms": batch.duration_ms,
        "tables": {
            str(table.value): [[t - batch.start_ms, *rest] for t, *rest in rows.tolist()]
            for table, rows in batch.tables.items()
        },
        "strings": list(batch.strings),
    } == expected


def test_the_golden_batches_hold_every_table():
    assert {table for path in BATCHES for table in decode_batch(path.read_bytes()).tables} == set(Table)
