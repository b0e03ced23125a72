import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given

from analytics.errors import InputError
from analytics.visit.wire import (
    GAZE_TABLES,
    MAX_VISIT_MS,
    Batch,
    Table,
    check_batch,
    decode_batch,
    encode_batch,
    without_gaze,
)
from tests.analytics.wire_strategies import batches

HEADER = "10000 1000000000000 10001100100"  # seq 0, from 0 ms, for 100 ms


def from_bits(text):
    digits = text.replace(" ", "")
    digits += "0" * (-len(digits) % 8)
    return b"\x01" + int(digits, 2).to_bytes(len(digits) // 8)


def as_lists(batch):
    return {table: rows.tolist() for table, rows in batch.tables.items()}


def with_rows(table, *rows, strings=()):
    return encode_batch(Batch(0, 0, 100, {table: np.array(rows)}, strings))


def test_a_batch_spelled_out_from_the_specification_is_read():
    one_table_of_two_mouse_rows = "010 10 10010"
    t, x, y = "100000101 0001 0101", "100000110 0000 010", "100000011 0000 1"
    batch = decode_batch(from_bits(HEADER + one_table_of_two_mouse_rows + t + x + y))
    assert as_lists(batch) == {Table.MOUSE: [[5, 3, -2], [8, 2, -2]]}


@given(batches())
def test_a_batch_survives_the_round_trip(batch):
    data = encode_batch(batch)
    back = decode_batch(data)
    assert (back.seq, back.start_ms, back.duration_ms) == (batch.seq, batch.start_ms, batch.duration_ms)
    assert (as_lists(back), back.strings) == (as_lists(batch), batch.strings)
    has_gaze = any(table in batch.tables for table in GAZE_TABLES)
    assert check_batch(data) == (batch.seq, batch.start_ms + batch.duration_ms, has_gaze)


@given(batches())
def test_removing_gaze_keeps_everything_else(batch):
    back = decode_batch(without_gaze(encode_batch(batch)))
    assert as_lists(back) == {table: rows for table, rows in as_lists(batch).items() if table < Table.GAZE}
    assert back.strings == batch.strings


EMPTY = from_bits(HEADER + "1")
REFUSALS = {
    "is empty": b"",
    "format 2": b"\x02" + EMPTY[1:],
    "larger than 32 KiB": EMPTY + b" " * 40_000,
    "cut short": with_rows(Table.MOUSE, [0, 1, 1], [5, 90, 90])[:-2],
    "overlong": b"\x01" + bytes(20) + b"\xff" * 30,
    "padded": from_bits(HEADER + "1 01"),
    "Table 14 is unknown": from_bits(HEADER + "010 00010000 10001"),
    "no rows": from_bits(HEADER + "010 10 10000"),
    "after the end": with_rows(Table.MOUSE, [101, 0, 0]),
    "20,000 rows": with_rows(Table.MOUSE, *[[0, 0, 0]] * 20_001),
    "20,000 batches": encode_batch(Batch(20_000, 0, 1)),
    "4 hours": encode_batch(Batch(0, MAX_VISIT_MS, 1)),
    "block must lie between 0 and 4,999": with_rows(Table.LINES, [0, 5000, 0, 0, 1, 1]),
    "frame must lie between 0 and 249": with_rows(Table.SCROLL, [0, -1, 0, 0]),
    "kind must lie": with_rows(Table.BLOCKS, [0, 0, 6, 0, 0, 0, 0, 0, 0, 0]),
    "after its parent": with_rows(Table.FRAMES, [0, 2, 2, 0, 0, 1, 1]),
    "does not hold": with_rows(Table.BLOCKS, [0, 0, 0, 0, 0, 0, 0, 0, 0, 2], strings=["one"]),
    "longer than 100": EMPTY + b'["' + b"a" * 101 + b'"]',
    "NUL": EMPTY + rb'["\u0000"]',
    "array of strings": EMPTY + b"[" * 10_000,
    "UTF-8": EMPTY + b'["\xff"]',
    "JSON": EMPTY + rb'["\ud800"]',
}


@pytest.mark.parametrize("reason", REFUSALS)
@pytest.mark.parametrize("read", [check_batch, decode_batch])
def test_a_bad_batch_is_refused_with_its_reason(read, reason):
    with pytest.raises(InputError, match=reason):
        read(REFUSALS[reason])


@pytest.mark.parametrize(
    ("rows", "reason"),
    [([[5, 0, 0], [4, 0, 0]], "Time falls"), ([[0, 0]], "t, x, y"), ([[0, 2**31, 0]], "32 bits")],
)
def test_rows_that_cannot_be_written_are_refused(rows, reason):
    with pytest.raises(InputError, match=reason):
        with_rows(Table.MOUSE, *rows)


def test_checking_a_batch_loads_no_slow_library():
    script = "import sys, analytics.visit.wire; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "analytics.visit.wire" in loaded.split()
    assert not {"scipy.linalg", "scipy.sparse", "scipy.stats", "polars", "sklearn"} & set(loaded.split())
