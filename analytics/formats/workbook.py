"""The cells of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import polars as pl

from analytics.errors import InputError
from analytics.formats.content import CHUNK_BYTES, check_zip_methods, read_bytes
from analytics.formats.grid import HEAD_ROWS, Grid

MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 50_000_000
_COLUMN_PAST_Z = re.compile(rb""" r=["']([A-Za-z]{2,9})\d""")
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_open_sheets: ContextVar[dict[Path, Grid]] = ContextVar("open_sheets")


@contextmanager
def reusing_workbooks() -> Iterator[None]:
    """While readers try a file in turn, a workbook is unpacked only once."""
    token = _open_sheets.set({})
    try:
        yield
    finally:
        _open_sheets.reset(token)


def open_sheet(path: Path) -> Grid:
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
