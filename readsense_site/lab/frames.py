"""Polars tables on their way to a spreadsheet. Import it only when one is asked for."""

from typing import TypeVar

import polars as pl

from readsense_site.web.exports import FORMULA_STARTS

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def formulas_as_text(table: Frame) -> Frame:
    """`web.exports.as_text` for every cell."""
    start = f"^( *(?:{'|'.join(map(pl.escape_regex, FORMULA_STARTS))}))"
    return table.with_columns(pl.col(pl.String).str.replace(start, "'$1"))
