"""The bit stream inside a batch. What its tables mean, and their limits, are in wire.py.

`ranges[kind, column]` is the lowest and highest value allowed; `widths[kind]` is the number of columns.
"""

import numpy as np
from numpy.typing import NDArray

from analytics.jit import kernel

Bytes = NDArray[np.uint8]
Cells = NDArray[np.int32]
Ints = NDArray[np.int64]
# fault, its table, its column, seq, start_ms, duration_ms, a bit per table, rows, bytes read
Summary = tuple[int, int, int, int, int, int, int, int, int]

SOUND, BROKEN, BAD_KIND, NO_ROWS, OUT_OF_RANGE, BAD_PADDING = range(6)
FAULT, FAULT_TABLE, FAULT_COLUMN, SEQ, START_MS, DURATION_MS, KINDS, ROWS, BYTES_READ = range(9)

_LONGEST_CODE = 35  # bits after the zeros: enough for the zigzagged difference of two 32-bit values
_PAST_ANY_END = 1 << 40


@kernel
def _take(data: bytes | Bytes, bit: int, count: int) -> int:
    """Up to 56 bits from this position, reading zeros past the end."""
    word = 0
    last = (bit + count + 7) >> 3
    for index in range(bit >> 3, last):
        word = word << 8 | (np.int64(data[index]) if index < len(data) else 0)  # type: ignore[assignment]
    return word >> (8 * last - bit - count) & ((1 << count) - 1)


@kernel
def _read_code(data: bytes | Bytes, bit: int, order: int) -> tuple[int, int]:
    """The value and the next position, which lies past the end if the code is broken."""
    length = order + 1
    while bit < 8 * len(data) and not data[bit >> 3] & (128 >> (bit & 7)):
        bit += 1
        length += 1
    if length > _LONGEST_CODE:
        return 0, _PAST_ANY_END
    return _take(data, bit, length) - (1 << order), bit + length


@kernel
def _read(data: bytes | Bytes, widths: Ints, ranges: Ints, cells: Cells, counts: Ints) -> Summary:
    """Fills `cells`, which needs room for a value per bit, table by table, and `counts` with their rows."""
    end = 8 * len(data)
    seq, bit = _read_code(data, 8, 4)
    start_ms, bit = _read_code(data, bit, 12)
    duration_ms, bit = _read_code(data, bit, 10)
    tables, bit = _read_code(data, bit, 0)
    kinds = total_rows = used = 0
    for _ in range(tables):
        kind, bit = _read_code(data, bit, 1)
        rows, bit = _read_code(data, bit, 4)
        if bit > end:
            break
        if kind >= len(widths) or kinds >> kind:
            return BAD_KIND, kind, 0, 0, 0, 0, 0, 0, 0
        if rows == 0:
            return NO_ROWS, kind, 0, 0, 0, 0, 0, 0, 0
        width = widths[kind]
        if rows * width > end - bit:
            return BROKEN, 0, 0, 0, 0, 0, 0, 0, 0
        for column in range(width):
            low, high = ranges[kind, column, 0], ranges[kind, column, 1]
            value, order = 0, 8
            if column == 0:
                value, high = start_ms, start_ms + duration_ms
            for row in range(rows):
                if row == 1:
                    order, bit = _take(data, bit, 4), bit + 4
                code, bit = _read_code(data, bit, order)
                if bit > end:
                    return BROKEN, 0, 0, 0, 0, 0, 0, 0, 0
                value += code if column == 0 else (code >> 1) ^ -(code & 1)
                if value < low or value > high:
                    return OUT_OF_RANGE, kind, column, 0, 0, 0, 0, 0, 0
                cells[used + row * width + column] = value
        counts[kind] = rows
        kinds |= 1 << kind
        total_rows += rows
        used += rows * width
    if bit > end:
        return BROKEN, 0, 0, 0, 0, 0, 0, 0, 0
    fault = BAD_PADDING if _take(data, bit, -bit & 7) else SOUND
    return fault, 0, 0, seq, start_ms, duration_ms, kinds, total_rows, (bit + 7) >> 3


@kernel
def summarise(data: bytes, widths: Ints, ranges: Ints) -> Summary:
    """Reads one batch and drops its rows, since handing arrays back to Python costs more than reading."""
    return _read(data, widths, ranges, np.empty(8 * len(data), np.int32), np.empty(len(widths), np.int64))


@kernel
def read_all(joined: Bytes, ends: Ints, widths: Ints, ranges: Ints) -> tuple[Ints, Ints, Cells]:
    """Reads batches laid end to end: a summary and row counts for each, and all cells ordered by kind."""
    summaries = np.zeros((len(ends), BYTES_READ + 1), np.int64)
    counts = np.zeros((len(ends), len(widths)), np.int64)
    cells = np.empty(8 * len(joined), np.int32)
    sizes = np.zeros(len(widths), np.int64)
    used = begin = 0
    for batch, end in enumerate(ends):
        for field, value in enumerate(_read(joined[begin:end], widths, ranges, cells[used:], counts[batch])):
            summaries[batch, field] = value
        for kind in range(len(widths)):
            sizes[kind] += counts[batch, kind] * widths[kind]
            used += counts[batch, kind] * widths[kind]
        begin = end

    by_kind = np.empty(used, np.int32)
    places = np.cumsum(sizes) - sizes
    used = 0
    for batch in range(len(ends)):
        for kind in range(len(widths)):
            size = counts[batch, kind] * widths[kind]
            for cell in range(size):
                by_kind[places[kind] + cell] = cells[used + cell]
            places[kind] += size
            used += size
    return summaries, counts, by_kind


@kernel
def _code_bits(value: int, order: int) -> int:
    length = order + 1
    while (value + (1 << order)) >> length:
        length += 1
    return 2 * length - order - 1


@kernel
def _put(out: Bytes, bit: int, value: int, count: int) -> int:
    for place in range(min(count, _LONGEST_CODE)):
        at = bit + count - 1 - place
        out[at >> 3] |= (value >> place & 1) << (7 - (at & 7))
    return bit + count


@kernel
def write_code(out: Bytes, bit: int, value: int, order: int) -> int:
    """Writes into zeroed bytes and returns the next position."""
    return _put(out, bit, value + (1 << order), _code_bits(value, order))


@kernel
def write_rows(out: Bytes, bit: int, rows: Ints, start_ms: int) -> int:
    """Writes each column with the order of code that makes it shortest."""
    codes = np.empty(len(rows), np.int64)
    for column in range(rows.shape[1]):
        previous = start_ms if column == 0 else 0
        for row in range(len(rows)):
            step = rows[row, column] - previous
            codes[row] = step if column == 0 else (step << 1) ^ (step >> 63)
            previous = rows[row, column]
        bit = write_code(out, bit, codes[0], 8)
        if len(rows) > 1:
            best_order, best_bits = 0, _PAST_ANY_END
            for order in range(16):
                bits = 0
                for code in codes[1:]:
                    bits += _code_bits(code, order)
                if bits < best_bits:
                    best_order, best_bits = order, bits
            bit = _put(out, bit, best_order, 4)
            for code in codes[1:]:
                bit = write_code(out, bit, code, best_order)
    return bit
