"""Score cells and maxima. A blank is never a zero."""

import re
import unicodedata

import polars as pl

from analytics.formats.lms.gradebook import EXCUSED, PENDING, UNAVAILABLE, Score
from analytics.formats.numbers import parse_numbers
from analytics.formats.table import Table

NUMBER = r"\d[\d.,]*"
MAX_WORDS_CHARACTERS = 100

_NUMERIC = r"^[-+−]?[.,]?\d[\d.,\s'’]*([eE][-+]?\d+)?$"
_BLANKS = ("", "-", "'-", "--", "–", "—", ".", "na", "#n/a", "nan", "null", "none")
_MARKS: dict[str, Score] = {
    **dict.fromkeys(_BLANKS),
    **dict.fromkeys(("ex", "excused", "exempt", "exempted", "excluded"), EXCUSED),
    **dict.fromkeys(("n/a", "unavailable"), UNAVAILABLE),
    **dict.fromkeys(
        ("pending", "needs grading", "needs marking", "requires grading", "not yet graded", "in progress"),
        PENDING,
    ),
}


def read_scores(table: Table, column: str) -> list[Score]:
    cells = _bare(table, column)
    numbers = parse_numbers(cells.set(~cells.str.contains(_NUMERIC), None), table.decimal, table.row_numbers)
    return [
        number if number == number else _in_words(cell)
        for number, cell in zip(numbers.tolist(), cells.to_list(), strict=True)
    ]


def _bare(table: Table, column: str) -> pl.Series:
    return table.text(column).str.normalize("NFKC").str.replace(r"\s*%$", "")


def _in_words(cell: str) -> Score:
    # Blackboard adds an earlier attempt's score: "Needs Grading(8.00)".
    return _MARKS.get(cell.partition("(")[0].strip().lower() or cell, cell[:MAX_WORDS_CHARACTERS])


def holds_scores(table: Table, column: str) -> bool:
    """Whether most of what is written in a column is numbers, marks or letter grades, and not dates."""
    cells = _bare(table, column)
    cells = cells.filter(~cells.str.to_lowercase().is_in(_BLANKS))
    plain = cells.str.contains(r"^[-+−]?(\d{0,4}|\d[.,\s'’]\d{3})([.,]\d+)?([eE][-+]?\d\d?)?$|^[A-F][-+]?$")
    return 2 * (plain | cells.str.to_lowercase().is_in(list(_MARKS))).sum() > len(cells)


def maximum(text: str | None, table: Table) -> float | None:
    """A number within a column's name, which a spreadsheet leaves as the LMS wrote it."""
    text = unicodedata.normalize("NFKC", text or "")
    thousands = r"[.,]" if table.decimal == "," else ","
    text = re.sub(rf"(?<=[1-9]){thousands}(?=\d{{3}}(\D|$))|(?<=\d0){thousands}(?=000)", "", text)
    return (
        float(text.replace(",", ".")) if re.fullmatch(r"\d{1,9}([.,]\d+)?([eE][-+]?\d\d?)?", text) else None
    )
