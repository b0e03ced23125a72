"""The one table reader: CSV, TSV or Excel, plain or gzipped, as people really save them.

`read_table(path)` is enough for most uses. `open_grid(path)` shows the first rows before any is taken
as the header, which is how a format is recognised.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median_high

import numpy as np
import polars as pl

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.formats.content import OFFICE_MARKS, decode, read_bytes, read_start
from analytics.formats.delimited import DelimitedText
from analytics.formats.grid import Grid, Row, column_key
from analytics.formats.numbers import decimal_mark, is_number, parse_numbers
from analytics.formats.workbook import open_sheet

__all__ = ["Grid", "Table", "column_key", "find_header", "open_grid", "read_table", "table_at"]

TOTALS = ("Total", "TOTAL", "Total:", "Grand Total", "Sum", "Average", "Mean")  # may start a last row


@dataclass(frozen=True, eq=False)
class Table:
    """Every cell is trimmed text, or null if empty. Columns are looked up by `column_key`."""

    frame: pl.DataFrame  # a repeated name gets " (2)", and an empty one becomes "column 7"
    header: Row  # the names as written
    preamble: Sequence[Row]  # the rows above the header
    row_numbers: pl.Series  # in the file, from 1
    decimal: str | None  # the decimal mark of the first rows, if they show one

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {column_key(name): name for name in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has, as it is spelled there."""
        found = (name if name in self.frame else self._by_key.get(column_key(name)) for name in names)
        return next(filter(None, found), None)

    def require(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise InputError(f"The table has no column “{names[0]}”.")

    def text(self, *names: str) -> pl.Series:
        """The first of these columns, with "" for an empty cell."""
        return self.frame[self.require(*names)].fill_null("")

    def codes(self, *names: str) -> pl.Series:
        """As `text`, but a code that is typed again in another letter case keeps its first spelling."""
        key = pl.first().str.normalize("NFKC").str.to_lowercase()
        cells = self.text(*names)
        if cells.n_unique() == cells.unique().to_frame().select(key).n_unique():
            return cells
        return cells.to_frame().select(pl.first().first().over(key)).to_series()

    def numbers(self, *names: str) -> Floats:
        """The first of these columns, with NaN for an empty cell or a mark such as "NA" or "."."""
        return parse_numbers(self.frame[self.require(*names)], self.decimal, self.row_numbers)

    def complete_numbers(self, *names: str) -> Floats:
        """For a column that every row must fill, such as the time."""
        values = self.numbers(*names)
        if (missing := np.isnan(values)).any():
            row = self.row_numbers[int(missing.argmax())]
            raise InputError(f"Row {row} has no value in column “{self.require(*names)}”.")
        return values

    def optional_text(self, *names: str) -> pl.Series:
        return self.text(*names) if self.find(*names) else pl.repeat("", len(self), eager=True)

    def optional_numbers(self, *names: str) -> Floats:
        return self.numbers(*names) if self.find(*names) else np.full(len(self), np.nan)

    def filter(self, keep: pl.Series | Mask | list[bool]) -> "Table":
        mask = pl.Series(keep)
        rows = self.row_numbers.filter(mask)
        return Table(self.frame.filter(mask), self.header, self.preamble, rows, self.decimal)

    def groups(self, column: str) -> dict[str, "Table"]:
        """One table for each of the column's `codes`, in order of first appearance."""
        codes = self.codes(column).alias("code").to_frame().with_row_index()
        found = codes.group_by("code", maintain_order=True).agg("index")
        return {
            code: Table(self.frame[rows], self.header, self.preamble, self.row_numbers[rows], self.decimal)
            for code, rows in zip(found["code"], found["index"], strict=True)
        }


def read_table(path: Path | str, is_header: Callable[[Row], bool] | None = None) -> Table:
    """Read a table whose header is the first row that `is_header` accepts, or else the likeliest row."""
    grid = open_grid(Path(path))
    accepted = (index for index, row in enumerate(grid.head) if is_header and is_header(row))
    index = next(accepted, None)
    return table_at(grid, likeliest_header(grid) if index is None else index)


def open_grid(path: Path, known_keys: Set[str] = frozenset()) -> Grid:
    """`known_keys`, of columns to expect, settle the separator where free text holds the other ones."""
    if read_start(path, 4) in OFFICE_MARKS:
        grid = open_sheet(path)
    else:
        grid = DelimitedText(decode(read_bytes(path)).encode(errors="replace"), known_keys)
    if not any(map(any, grid.head)):
        raise InputError("The file is empty.")
    return grid


def find_header(grid: Grid, *signatures: Iterable[str]) -> int | None:
    """The first row that has all the column names of any one signature."""
    wanted = [set(map(column_key, names)) for names in signatures]
    return next((i for i, keys in enumerate(grid.head_keys) if any(names <= keys for names in wanted)), None)


def likeliest_header(grid: Grid) -> int:
    """The fullest row above the first row of numbers: titles are shorter, and have no numbers to speak of."""
    filled = [sum(map(bool, row)) for row in grid.head]
    width = median_high([count for count in filled if count])
    numeric = (i for i, row in enumerate(grid.head) if filled[i] >= width and any(map(is_number, row)))
    data = next(numeric, len(filled))
    fullest = max(range(data), key=filled.__getitem__, default=data)
    # One short, since a column of row numbers often has no name.
    return fullest if filled[fullest] >= max(width - 1, min(width, 2)) else data


def table_at(
    grid: Grid,
    header_row: int,
    keep: Callable[[str], bool] | None = None,
    names: Row | None = None,
    totals: Sequence[str] = TOTALS,
) -> Table:
    """The rows below `header_row`, in the columns that `keep` accepts (leaving some out saves memory).

    For a file that has no header, give `names`, and -1 as the row.
    """
    header = list(grid.head[header_row] if names is None else names)
    first_rows = grid.head[header_row + 1 :]
    if names is None:
        del header[max(map(_used_width, (header, *first_rows))) :]
    kept = {i: name for i, name in enumerate(distinct_names(header)) if not i or not keep or keep(name)}
    cells = grid.cells(header_row + 1, len(header), list(kept))
    # Joined exports repeat their header.
    repeated = pl.all_horizontal(pl.nth(n).eq_missing(header[i] or None) for n, i in enumerate(kept))
    used = cells.select(pl.any_horizontal(pl.all().is_not_null()) & ~repeated).to_series()
    for last in used.arg_true().tail(1):
        used[last] = cells[last, 0] not in totals
    decimal = decimal_mark(pl.Series([cell for row in first_rows for cell in row], dtype=pl.String))
    cells.columns = list(kept.values())
    row_numbers = used.arg_true() + (header_row + 2)
    return Table(cells.filter(used), header, grid.head[: max(header_row, 0)], row_numbers, decimal)


def _used_width(row: Row) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def distinct_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for position, written in enumerate(header, 1):
        is_pattern = written == "*" or (written[:1], written[-1:]) == ("^", "$")  # to Polars
        name = base = f"({written})" if is_pattern else written or f"column {position}"
        while name in names:
            uses[base] += 1
            name = f"{base} ({uses[base] + 1})"
        names[name] = None
    return list(names)
