"""Numbers as tables spell them: with a decimal point or comma, and perhaps grouped thousands."""

import re

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.errors import InputError

MISSING = ["", ".", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "undefined"]
_OFF_SCALE = 1e100  # As good as infinite: arithmetic on it would overflow
_TYPOGRAPHIC = dict(zip("−－．，０１２３４５６７８９", "--.,0123456789", strict=True))
_SPACING = r"[\s'’]"
_COULD_BE_GROUPED = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_MILLIONS = r"^[-+]?\d{1,3}([.,]\d{3}){2,}$"


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?", cell) is not None


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that most cells prove to be the decimal one. "1,234" proves nothing; "1,23" does."""
    telling = cells.filter(~cells.str.contains(_COULD_BE_GROUPED))

    def proofs(decimal: str, group: str) -> int:
        fraction = rf"(\d*|\d{{1,3}}([{group}]\d{{3}})+)[{decimal}]\d+([eE][-+]?\d+)?"
        millions = rf"[1-9]\d{{0,2}}([{group}]\d{{3}}){{2,}}"
        return int(telling.str.contains(rf"^[-+]?({fraction}|{millions})$").sum())

    points, commas = proofs(".", ","), proofs(",", ".")
    return None if points == commas else "." if points > commas else ","


def parse_numbers(cells: pl.Series, table_decimal: str | None, row_numbers: pl.Series) -> Floats:
    values = cells.cast(pl.Float64, strict=False)
    wrong = pl.Series([False])
    if table_decimal == "," or values.null_count() > cells.null_count():
        values = _with_decimal_point(cells, table_decimal).cast(pl.Float64, strict=False)
        wrong = values.is_null() & ~cells.fill_null("").str.to_lowercase().is_in(MISSING)
    elif table_decimal is None and cells.str.contains(r"^[1-9]\d\d$").any() and not decimal_mark(cells):
        wrong = cells.str.contains(_COULD_BE_GROUPED)  # 659 beside 1.508
    if wrong.any():
        row = wrong.arg_true()[0]
        cell = " ".join(cells[row][:40].split())
        fault = (
            "may or may not have a thousands mark. Save without them"
            if is_number(cell)
            else "is not a number"
        )
        raise InputError(f"Row {row_numbers[row]} of column “{cells.name}” holds “{cell}”, which {fault}.")
    numbers = values.to_numpy(writable=True)
    numbers[np.abs(numbers) > _OFF_SCALE] = np.nan
    return numbers


def _with_decimal_point(cells: pl.Series, table_decimal: str | None) -> pl.Series:
    cells = cells.str.replace_all(_SPACING, "").str.replace_many(_TYPOGRAPHIC)
    # A column's own fractions outweigh the rest of the table; its millions do not.
    decimal = decimal_mark(cells.filter(~cells.str.contains(_MILLIONS))) or table_decimal
    if decimal is None:
        return cells
    group = "." if decimal == "," else ","
    grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?$")
    cells = cells.str.replace_all(group, "", literal=True).zip_with(grouped, cells)
    return cells.str.replace(decimal, ".", literal=True)
