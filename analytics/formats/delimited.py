"""The cells of a text file, whatever separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import accumulate, islice

import polars as pl

from analytics.errors import InputError
from analytics.formats.grid import HEAD_ROWS, MAX_COLUMNS, Grid, Row, column_key
from analytics.formats.numbers import is_number

MAX_LINE_BYTES = 4 * 2**20
# Short rows are filled up to the header's width, so a small file could make a huge table.
FREE_CELLS, MAX_CELLS_PER_BYTE = 5_000_000, 4
SNIFFED_BYTES = 2**19
SEPARATORS = "\t;,| "


class DelimitedText(Grid):
    def __init__(self, utf8: bytes, known_keys: Set[str] = frozenset()) -> None:
        self._data = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self._data.endswith(b"\n\n"):
            self._data = self._data.rstrip(b"\n") + b"\n"
        first_lines = list(islice(io.BytesIO(self._data), HEAD_ROWS))
        if max(map(len, first_lines), default=0) > MAX_LINE_BYTES:
            raise InputError(f"The file is no table: one line is over {MAX_LINE_BYTES >> 20} MB long.")
        sniffed = sum(end <= SNIFFED_BYTES for end in accumulate(map(len, first_lines)))
        start = b"".join(first_lines[: sniffed + 1]).decode()
        self._separator = max(
            SEPARATORS, key=lambda mark: (_known(start, mark, known_keys), _fit(start, mark))
        )
        self.head, self._offsets = [], [0]
        buffer = io.BytesIO(self._data)
        for row in islice(_split((line.decode() for line in buffer), self._separator), HEAD_ROWS):
            if "".join(row[MAX_COLUMNS:]).strip():
                raise InputError(f"The table has more than {MAX_COLUMNS:,} columns.")
            self.head.append([cell.strip() for cell in row[:MAX_COLUMNS]])
            self._offsets.append(buffer.tell())

    def _height(self) -> int:
        return self._data.count(b"\n")

    def _lines(self, offset: int) -> Iterator[str]:
        buffer = io.BytesIO(self._data)
        buffer.seek(offset)
        return (line.decode() for line in buffer)

    def _cells(self, first_row: int, width: int, columns: list[int]) -> pl.DataFrame:
        if self._height() * len(columns) > FREE_CELLS + MAX_CELLS_PER_BYTE * len(self._data):
            raise InputError("Most rows of the table have far fewer cells than its header.")
        offset = self._offsets[first_row]
        if self._separator != " " and offset < len(self._data):
            lines = pl.read_lines(self._data).to_series()[self._data.count(b"\n", 0, offset) :]
            if self._splits_plainly(lines, width):
                return self._split_plainly(lines, columns)
        return self._split_with_quotes(first_row, width, columns)

    def _splits_plainly(self, lines: pl.Series, width: int) -> bool:
        """Whether no quoted cell holds a separator or line break.

        Such lines are split at every separator, which is faster, and survives the quote marks that
        Data Viewer leaves unescaped.
        """
        separator = self._separator
        used = lines.str.strip_chars_end(f"{separator} ").str.count_matches(separator, literal=True) + 1
        quoted = lines.filter(lines.str.contains('"', literal=True))
        whole = quoted.str.count_matches(separator, literal=True) + 1 == width
        return (used <= width).all() and whole.all()

    def _split_plainly(self, lines: pl.Series, columns: list[int]) -> pl.DataFrame:
        def unquoted(cell: pl.Expr) -> pl.Expr:
            inner = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
            is_quoted = cell.str.starts_with('"') & cell.str.ends_with('"') & (cell != '"')
            return pl.when(is_quoted).then(inner).otherwise(cell)

        def split(part: pl.DataFrame) -> pl.DataFrame:
            parts = part.select(pl.first().str.split(self._separator))
            return parts.select(pl.first().list.get(i, null_on_oob=True).alias(str(i)) for i in columns)

        cells = pl.concat(map(split, lines.to_frame().iter_slices(50_000)))
        return cells.select(unquoted(pl.all().str.strip_chars())) if b'"' in self._data else cells

    def _split_with_quotes(self, first_row: int, width: int, columns: list[int]) -> pl.DataFrame:
        rows = enumerate(_split(self._lines(self._offsets[first_row]), self._separator, True), first_row + 1)
        schema = dict.fromkeys(map(str, columns), pl.String)
        parts = [pl.DataFrame(schema=schema)]
        while batch := list(islice(rows, 20_000)):
            for number, row in batch:
                if len(row) > width and "".join(row[width:]).strip():
                    raise InputError(f"Row {number} has {len(row)} cells, but the header has {width}.")
                row += [""] * (width - len(row))
            parts.append(pl.DataFrame([[row[i] for _, row in batch] for i in columns], schema, orient="col"))
        return pl.concat(parts)


def _split(lines: Iterator[str], separator: str, strict: bool = False) -> Iterator[Row]:
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    except csv.Error as error:
        raise InputError(
            f"The table has a quote mark that is not closed, or a huge cell ({error})."
        ) from error


def _known(start: str, separator: str, keys: Set[str]) -> int:
    """The most known column names that a separator finds in one line. A space is part of many names."""
    lines = start.split("\n") if keys and separator != " " else [""]
    return max(
        len({column_key(cell.strip('" ')) for cell in line.split(separator, 30)} & keys) for line in lines
    )


def _fit(start: str, separator: str) -> tuple[bool, int]:
    """How well a separator explains the first lines: whether a header fits, then how many rows agree."""
    if re.match(rf'"?sep={re.escape(separator)}"?\n', start):  # Excel's own hint
        return True, HEAD_ROWS + 1
    try:
        rows = [row for row in _split(io.StringIO(start), separator) if len(row) > 1]
    except InputError:
        return False, 0
    if not rows or (separator == " " and any(other in start for other in "\t;,")):
        return False, 0
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    has_header = any(len(row) >= width - 1 and not any(map(is_number, row)) for row in rows)
    # Decimal commas, and commas in text, split rows too, but leave the real separator inside cells.
    stronger = SEPARATORS[: SEPARATORS.index(separator)]
    leftovers = sum(any(mark in cell for cell in row for mark in stronger) for row in rows)
    return has_header or leftovers == 0, agreeing - leftovers // 2
