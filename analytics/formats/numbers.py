"""Numbers as tables spell them: with a decimal point or comma, and perhaps grouped thousands."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.errors import InputError

MISSING = ["", ".", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "undefined"]
_SPACING = r"[\s'’]"
_COULD_BE_GROUPED = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?", cell) is not None


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that most cells prove to be the decimal one. "1,234" proves nothing; "1,23" does."""
    telling = cells.filter(~cells.str.contains(_COULD_BE_GROUPED))
    points = telling.str.contains(r"^[-+]?(\d*|\d{1,3}(,\d{3})+)\.\d+([eE][-+]?\d+)?$").sum()
    commas = telling.str.contains(r"^[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?$").sum()
    return None if points == commas else "." if points > commas else ","


def parse_numbers(cells: pl.Series, table_decimal: str | None, row_numbers: pl.Series) -> NDArray[np.float64]:
    values = cells.cast(pl.Float64, strict=False)
    if table_decimal == "," or values.null_count() > cells.null_count():
        plain = _with_decimal_point(cells, table_decimal)
        values = plain.cast(pl.Float64, strict=False)
        wrong = values.is_null() & ~cells.fill_null("").str.to_lowercase().is_in(MISSING)
        if wrong.any():
            row = wrong.arg_true()[0]
            cell = " ".join(cells[row][:40].split())
            advice = " Save numbers without thousands marks, or with a decimal point." * is_number(cell)
            raise InputError(
                f"Row {row_numbers[row]} of column “{cells.name}” holds “{cell}”, "
                f"which is not {'clear as ' * is_number(cell)}a number.{advice}"
            )
    numbers = values.to_numpy(writable=True)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _with_decimal_point(cells: pl.Series, table_decimal: str | None) -> pl.Series:
    cells = cells.str.replace_all(_SPACING, "").str.replace("−", "-", literal=True)
    decimal = decimal_mark(cells) or table_decimal
    if decimal is None and not cells.str.contains(r",\d{3},").any():
        return cells
    decimal = decimal or "."
    group = "." if decimal == "," else ","
    grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?$")
    cells = cells.str.replace_all(group, "", literal=True).zip_with(grouped, cells)
    return cells.str.replace(decimal, ".", literal=True)
