"""The cells of a delimited text file or a workbook, before any row is taken as the header."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path

import polars as pl

from analytics.errors import InputError
from analytics.formats.content import CHUNK_BYTES, check_zip_methods, decode, read_bytes, read_start
from analytics.formats.numbers import is_number

Row = list[str]

HEAD_ROWS = 200
MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000
MAX_LINE_BYTES = 4 * 2**20
# Short rows are filled up to the header's width, so a small file could make a huge table.
FREE_CELLS, MAX_CELLS_PER_BYTE = 5_000_000, 4
SNIFFED_BYTES = 2**19
MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 50_000_000
SEPARATORS = "\t;,| "
_COLUMN_PAST_Z = re.compile(rb""" r=["']([A-Za-z]{2,9})\d""")
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_open_sheets: ContextVar[dict[Path, "Grid"]] = ContextVar("open_sheets")


def column_key(name: str) -> str:
    """What is left of a name when letter case, spaces, underscores, dots and brackets do not count."""
    return re.sub(r"[\s_.()\[\]]+", "", unicodedata.normalize("NFKC", name)).casefold()


class Grid(ABC):
    head: list[Row]  # the first rows, empty ones included

    @cached_property
    def head_keys(self) -> list[set[str]]:
        return [{column_key(cell) for cell in row if not cell[:1].isdigit()} for row in self.head]

    def cells(self, first_row: int, width: int, columns: list[int]) -> pl.DataFrame:
        """Some of the `width` columns, from `first_row` down, as trimmed text or null."""
        if width > MAX_COLUMNS or self._height() * len(columns) > MAX_CELLS:
            raise InputError(f"The table has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells.")
        trimmed = pl.all().str.strip_chars()
        return self._cells(first_row, width, columns).select(pl.when(trimmed != "").then(trimmed))

    @abstractmethod
    def _height(self) -> int: ...

    @abstractmethod
    def _cells(self, first_row: int, width: int, columns: list[int]) -> pl.DataFrame: ...


def open_grid(path: Path, known_keys: Set[str] = frozenset()) -> Grid:
    """`known_keys`, of columns to expect, settle the separator where free text holds the other ones."""
    is_workbook = read_start(path, 4) in _WORKBOOK_SIGNATURES
    grid = (
        _open_sheet(path)
        if is_workbook
        else DelimitedText(decode(read_bytes(path)).encode(errors="replace"), known_keys)
    )
    if not any(map(any, grid.head)):
        raise InputError("The file is empty.")
    return grid


@contextmanager
def reusing_workbooks() -> Iterator[None]:
    """While readers try a file in turn, a workbook is unpacked only once."""
    token = _open_sheets.set({})
    try:
        yield
    finally:
        _open_sheets.reset(token)


def _open_sheet(path: Path) -> Grid:
    sheets = _open_sheets.get({})
    if path not in sheets:
        sheets[path] = Sheet(read_bytes(path))
    return sheets[path]


class Sheet(Grid):
    """The largest sheet of a workbook; the others are taken to be notes."""

    def __init__(self, data: bytes) -> None:
        import fastexcel

        try:
            if data.startswith(b"PK"):
                _check_workbook_size(zipfile.ZipFile(io.BytesIO(data)))
            book = fastexcel.read_excel(data)
            sheets = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                for name in book.sheet_names
            )
            largest = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
            self._frame = pl.DataFrame() if largest is None else largest.to_polars()
        except InputError:
            raise
        except (fastexcel.FastExcelError, *_ZIP_DAMAGE) as error:
            raise InputError("The file is not an Excel workbook, or is damaged or locked.") from error
        self.head = [[(cell or "").strip() for cell in row] for row in self._frame.head(HEAD_ROWS).rows()]

    def _height(self) -> int:
        return self._frame.height

    def _cells(self, first_row: int, width: int, columns: list[int]) -> pl.DataFrame:
        absent = pl.repeat(None, pl.len(), dtype=pl.String)
        return self._frame.slice(first_row).select(
            (pl.nth(i) if i < self._frame.width else absent).alias(str(i)) for i in columns
        )


def _check_workbook_size(book: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far down and right could take all memory."""
    check_zip_methods(book)
    if sum(part.file_size for part in book.infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError("The workbook unpacks to more than 1 GB. Save it as CSV.")
    for name in (name for name in book.namelist() if name.startswith("xl/worksheets/")):
        xml = book.read(name)
        width = _sheet_width(xml)
        max_height = MAX_SHEET_CELLS // width
        far_rows = re.finditer(rb""" r=["'][A-Za-z]*(\d{%d,12})""" % len(str(max_height)), xml)
        if any(int(match[1]) > max_height for match in far_rows):
            raise InputError(f"A sheet spans more than {MAX_SHEET_CELLS:,} cells. Save it as CSV.")


def _sheet_width(xml: bytes) -> int:
    """At least 26. In overlapping pieces, as a list of every cell's column would outgrow the sheet."""
    columns = {b"Z"}
    for start in range(0, len(xml), CHUNK_BYTES):
        columns.update(_COLUMN_PAST_Z.findall(xml, start, start + CHUNK_BYTES + 20))
    widest = max((column.upper() for column in columns), key=lambda column: (len(column), column))
    return sum((letter - 64) * 26**place for place, letter in enumerate(widest[::-1]))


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
