"""Reading a table of participant codes and students' ids."""

from pathlib import Path

from analytics.errors import InputError
from readsense_site.web.sent_files import read_sent_table

MAX_BYTES = 2**20
MAX_ROWS = 5_000
CODE_COLUMNS = ("Participant", "Participant code", "Participant ID", "Code", "Subject", "Subject ID")


def read_links(content: bytes) -> list[tuple[str, list[str]]]:
    """Each row's code, and the student's ids. Columns of ids are found and cleaned as in a roster."""
    return read_sent_table(_read_links, content, MAX_BYTES)


def _read_links(path: Path) -> list[tuple[str, list[str]]]:
    from analytics.formats.lms import people
    from analytics.formats.table import find_header, open_grid, table_at

    id_columns = [name for kind in people.ID_KINDS for name in people.NAMES[kind]]
    grid = open_grid(path)
    header = find_header(grid, *([code, name] for code in CODE_COLUMNS for name in id_columns))
    if header is None:
        raise InputError(
            "The table needs a column “Participant”, and a column “Student ID”, “Username” or “Email”. "
            "Names are never matched."
        )
    table = table_at(grid, header)
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError(f"The table has {len(table):,} rows. It needs from 1 to {MAX_ROWS:,}.")
    named = people.read_people(table, lms="")
    students = zip(named.table.row_numbers, named.students, strict=True)
    ids = {number: list(student.ids.values()) for number, student in students}
    rows = zip(table.row_numbers, table.text(*CODE_COLUMNS), strict=True)
    return [(code, ids.get(number, [])) for number, code in rows]
