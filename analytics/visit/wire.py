"""Batches as they travel and are stored; docs/wire-protocol.md is the specification."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from analytics.errors import InputError
from analytics.visit import bits

FORMAT_VERSION = 1
MAX_BATCH_BYTES = 32 * 1024
MAX_BATCH_ROWS = 20_000
MAX_STRING_CHARACTERS = 100
MAX_VISIT_MS = 4 * 60 * 60 * 1000
MAX_VISIT_BATCHES = 20_000
MAX_VISIT_BYTES = 4 * 1024 * 1024
MAX_BLOCKS = 5_000
MAX_FRAMES = 250
MAX_VALUE = 2**31 - 1

DOCUMENT_FRAME, VIEWPORT_FRAME = 0, 1
CLICK, POINTER_GONE = 0, 1

Rows = NDArray[np.integer[Any]]


class Table(IntEnum):
    MOUSE = 0
    TOUCH = 1
    PEN = 2
    ACTIONS = 3
    SCROLL = 4
    VIEWPORT = 5
    VISIBILITY = 6
    FRAMES = 7
    BLOCKS = 8
    BOXES = 9
    LINES = 10
    GAZE = 11
    BLINKS = 12
    CAMERA = 13


POINTER_TABLES = (Table.MOUSE, Table.TOUCH, Table.PEN)
GAZE_TABLES = (Table.GAZE, Table.BLINKS, Table.CAMERA)

_ANY, _SIZE, _FLAG = (-MAX_VALUE, MAX_VALUE), (0, MAX_VALUE), (0, 1)
_BLOCK, _FRAME = (0, MAX_BLOCKS - 1), (0, MAX_FRAMES - 1)
_POINT = {"t": _SIZE, "x": _ANY, "y": _ANY}
_BOX = {"left": _ANY, "top": _ANY, "width": _SIZE, "height": _SIZE}

# Each table's columns in order, with the lowest and highest value of each.
COLUMNS: dict[Table, dict[str, tuple[int, int]]] = {
    Table.MOUSE: _POINT,
    Table.TOUCH: _POINT,
    Table.PEN: _POINT,
    Table.ACTIONS: {"t": _SIZE, "action": _FLAG, "x": _ANY, "y": _ANY},
    Table.SCROLL: {"t": _SIZE, "frame": _FRAME, "x": _ANY, "y": _ANY},
    Table.VIEWPORT: {
        "t": _SIZE,
        "width": _SIZE,
        "height": _SIZE,
        "left": _ANY,
        "top": _ANY,
        "seen_width": _SIZE,
        "seen_height": _SIZE,
        "zoom_percent": _SIZE,
    },
    Table.VISIBILITY: {"t": _SIZE, "visible": _FLAG},
    Table.FRAMES: {
        "t": _SIZE,
        "frame": (2, MAX_FRAMES - 1),
        "parent": _FRAME,
        **_BOX,
        "width": (-1, MAX_VALUE),
        "height": (-1, MAX_VALUE),
    },
    Table.BLOCKS: {
        "t": _SIZE,
        "block": _BLOCK,
        "kind": (0, 5),
        "level": (0, 6),
        "text_hash": _SIZE,
        "repeat": _SIZE,
        "words": _SIZE,
        "rtl": _FLAG,
        "author_id": _SIZE,
        "topic": _SIZE,
    },
    Table.BOXES: {"t": _SIZE, "block": _BLOCK, "order": _ANY, "frame": _FRAME, **_BOX},
    Table.LINES: {"t": _SIZE, "block": _BLOCK, **_BOX},
    Table.GAZE: _POINT,
    Table.BLINKS: {"t": _SIZE, "duration_ms": _SIZE},
    Table.CAMERA: {"t": _SIZE, "state": (0, 3), "error_px": _SIZE},
}

_WIDTHS = np.array([len(COLUMNS[table]) for table in Table])
_RANGES = np.array(
    [[*COLUMNS[table].values()] + [_ANY] * (_WIDTHS.max() - _WIDTHS[table]) for table in Table]
)
_GAZE_KINDS = sum(1 << table for table in GAZE_TABLES)
_KINDS_WITH_REFERENCES = 1 << Table.FRAMES | 1 << Table.BLOCKS
_STRINGS = msgspec.json.Decoder(tuple[str, ...])


@dataclass(frozen=True, eq=False)
class Batch:
    """Each table is (rows, columns), and its first column is the time in ms since the visit began."""

    seq: int
    start_ms: int
    duration_ms: int
    tables: dict[Table, Rows] = field(default_factory=dict)
    strings: Sequence[str] = ()


class BatchHeader(NamedTuple):
    seq: int
    end_ms: int
    has_gaze: bool


class JoinedBatches(NamedTuple):
    """Many batches at once. Each table holds the rows of all of them, in the order given."""

    headers: Rows  # (batches, 3): seq, start_ms, duration_ms
    tables: dict[Table, Rows]
    row_counts: Rows  # (batches, kinds)
    strings: list[tuple[str, ...]]


def check_batch(data: bytes) -> BatchHeader:
    """Raises InputError unless the batch is sound in every way."""
    _check_envelope(data)
    summary = bits.summarise(data, _WIDTHS, _RANGES)
    _check_summary(summary)
    _, _, _, seq, start_ms, duration_ms, kinds, _, bytes_read = summary
    if kinds & _KINDS_WITH_REFERENCES or bytes_read < len(data):
        decode_batches([data])
    return BatchHeader(seq, start_ms + duration_ms, kinds & _GAZE_KINDS != 0)


def decode_batch(data: bytes) -> Batch:
    joined = decode_batches([data])
    seq, start_ms, duration_ms = joined.headers[0].tolist()
    tables: dict[Table, Rows] = {
        table: rows.astype(np.int64) for table, rows in joined.tables.items() if len(rows)
    }
    return Batch(seq, start_ms, duration_ms, tables, joined.strings[0])


def decode_batches(batches: Sequence[bytes]) -> JoinedBatches:
    for data in batches:
        _check_envelope(data)
    ends = np.cumsum([len(data) for data in batches], dtype=np.int64)
    joined = np.frombuffer(b"".join(batches), np.uint8)
    summaries, counts, cells = bits.read_all(joined, ends, _WIDTHS, _RANGES)
    strings = []
    for data, summary in zip(batches, summaries.tolist(), strict=True):
        _check_summary(summary)
        strings.append(_read_strings(data[summary[bits.BYTES_READ] :]))

    parts = np.split(cells, np.cumsum(counts.sum(axis=0) * _WIDTHS)[:-1])
    tables: dict[Table, Rows] = {table: parts[table].reshape(-1, _WIDTHS[table]) for table in Table}
    if (tables[Table.FRAMES][:, 2] >= tables[Table.FRAMES][:, 1]).any():
        raise InputError("A frame is not numbered after its parent.")
    strings_at_hand = np.repeat([len(each) for each in strings], counts[:, Table.BLOCKS])
    if (tables[Table.BLOCKS][:, -2:] > strings_at_hand[:, None]).any():
        raise InputError("A block names a string that its batch does not hold.")
    return JoinedBatches(summaries[:, bits.SEQ : bits.DURATION_MS + 1], tables, counts, strings)


def encode_batch(batch: Batch) -> bytes:
    """Leaves out empty tables. Only what cannot be written is refused here; `check_batch` does the rest."""
    header = (batch.seq, batch.start_ms, batch.duration_ms)
    if not all(0 <= value <= MAX_VALUE for value in header):
        raise InputError("A batch's number, start and duration must lie between 0 and 2^31 - 1.")
    tables = {
        Table(table): _writable(Table(table), rows, batch.start_ms)
        for table, rows in sorted(batch.tables.items())
        if len(rows)
    }
    out = np.zeros(64 + 16 * sum(rows.size for rows in tables.values()), np.uint8)
    out[0], bit = FORMAT_VERSION, 8
    for value, order in zip((*header, len(tables)), (4, 12, 10, 0), strict=True):
        bit = bits.write_code(out, bit, int(value), order)
    for table, rows in tables.items():
        bit = bits.write_code(out, bit, int(table), 1)
        bit = bits.write_code(out, bit, len(rows), 4)
        bit = bits.write_rows(out, bit, rows, int(batch.start_ms))
    strings = msgspec.json.encode(list(batch.strings)) if batch.strings else b""
    return out[: (bit + 7) // 8].tobytes() + strings


def without_gaze(data: bytes) -> bytes:
    batch = decode_batch(data)
    tables = {table: rows for table, rows in batch.tables.items() if table not in GAZE_TABLES}
    return encode_batch(replace(batch, tables=tables))


def _writable(table: Table, given: Rows, start_ms: int) -> bits.Ints:
    rows = np.ascontiguousarray(given, np.int64)
    if rows.ndim != 2 or rows.shape[1] != _WIDTHS[table]:
        raise InputError(f"The {table.name.lower()} table needs the columns {', '.join(COLUMNS[table])}.")
    if rows[0, 0] < start_ms or (rows[1:, 0] < rows[:-1, 0]).any():
        raise InputError(f"Time falls in the {table.name.lower()} table.")
    if rows.min() < -MAX_VALUE or rows.max() > MAX_VALUE:
        raise InputError(f"The {table.name.lower()} table has a value beyond 32 bits.")
    return rows


def _check_envelope(data: bytes) -> None:
    if not data:
        raise InputError("The batch is empty.")
    if len(data) > MAX_BATCH_BYTES:
        raise InputError(f"The batch is larger than {MAX_BATCH_BYTES // 1024} KiB.")
    if data[0] != FORMAT_VERSION:
        raise InputError(f"The batch has format {data[0]}, and only format {FORMAT_VERSION} is known.")


def _check_summary(summary: Sequence[int]) -> None:
    fault, kind, column, seq, start_ms, duration_ms, _, rows, _ = summary
    if fault:
        raise InputError(_describe_fault(fault, kind, column))
    if rows > MAX_BATCH_ROWS:
        raise InputError(f"The batch has more than {MAX_BATCH_ROWS:,} rows.")
    if seq >= MAX_VISIT_BATCHES:
        raise InputError(f"A visit may have at most {MAX_VISIT_BATCHES:,} batches.")
    if start_ms + duration_ms > MAX_VISIT_MS:
        raise InputError(f"A visit may last at most {MAX_VISIT_MS // 3_600_000} hours.")


def _describe_fault(fault: int, kind: int, column: int) -> str:
    match fault:
        case bits.BAD_KIND:
            return f"Table {kind} is unknown, repeated or out of order."
        case bits.NO_ROWS:
            return f"The {Table(kind).name.lower()} table has no rows."
        case bits.OUT_OF_RANGE if column == 0:
            return f"The {Table(kind).name.lower()} table has a time after the end of its batch."
        case bits.OUT_OF_RANGE:
            name, (low, high) = list(COLUMNS[Table(kind)].items())[column]
            return f"In the {Table(kind).name.lower()} table, {name} must lie between {low:,} and {high:,}."
        case bits.BAD_PADDING:
            return "The batch is not padded with zeros."
    return "The batch is cut short or holds an overlong number."


def _read_strings(tail: bytes) -> tuple[str, ...]:
    if not tail:
        return ()
    try:
        strings = _STRINGS.decode(tail)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError("The batch does not end in a UTF-8 JSON array of strings.") from None
    if any(len(string) > MAX_STRING_CHARACTERS for string in strings):
        raise InputError(f"A string in the batch is longer than {MAX_STRING_CHARACTERS} characters.")
    if any("\0" in string for string in strings):  # PostgreSQL cannot store it
        raise InputError("A string in the batch holds a NUL character.")
    return strings
