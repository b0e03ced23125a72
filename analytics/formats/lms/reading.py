"""Recognises which system a table of students comes from, and reads it."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import polars as pl

from analytics.errors import InputError
from analytics.formats.content import read_chunks
from analytics.formats.lms import blackboard, brightspace, canvas, moodle, plain
from analytics.formats.lms.gradebook import MAX_BYTES, MAX_SCORES, Gradebook, NoPeopleError
from analytics.formats.lms.people import KNOWN_KEYS, header_row
from analytics.formats.table import open_grid, table_at

SYSTEMS = (canvas, brightspace, blackboard, moodle)
_PLAIN = str.maketrans("（）［］\xa0", "()[] ")
MAX_ROWS = 200_000
MAX_NAME_CHARACTERS = 20_000  # Canvas heads a column with a question's whole text


def read_gradebook(path: Path | str) -> Gradebook:
    """A roster, gradebook or quiz report from Canvas, Moodle, Blackboard, Brightspace or a spreadsheet."""
    path = Path(path)
    if any(size > MAX_BYTES for size in accumulate(map(len, read_chunks(path)))):
        raise NoPeopleError(f"The file holds more than {MAX_BYTES >> 20} MB. Export it in parts.")
    grid = open_grid(path, KNOWN_KEYS)
    # A last row that starts with "Sum" may be a student; `read_people` can tell.
    table = table_at(grid, header_row(grid), totals=())
    if len(table) > MAX_ROWS or len(table) * len(table.header) > 3 * MAX_SCORES:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows or {3 * MAX_SCORES:,} cells.")
    if max(map(len, table.header)) > MAX_NAME_CHARACTERS:
        raise InputError(f"A column's name is longer than {MAX_NAME_CHARACTERS:,} characters.")
    if not len(table):
        raise InputError("The file has column names but no students.")
    cells = table.frame.select(pl.all().str.replace_all("\xa0", " ", literal=True))
    table = replace(table, frame=cells, header=[name.translate(_PLAIN) for name in table.header])
    return next((system for system in SYSTEMS if system.recognises(table)), plain).read(table)
