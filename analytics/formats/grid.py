"""The cells of a text file or a workbook, before any row is taken as the header."""

import re
import unicodedata
from abc import ABC, abstractmethod
from functools import cached_property

import polars as pl

from analytics.errors import InputError

Row = list[str]

HEAD_ROWS = 200
MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000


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
