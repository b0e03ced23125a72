"""Tables as CSV downloads."""

import csv
import dataclasses
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def csv_response(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> HttpResponse:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(as_text, header))
    writer.writerows(map(as_text, row) for row in rows)
    # Excel reads UTF-8 only after a byte-order mark.
    response = HttpResponse(text.getvalue().encode("utf-8-sig"), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    return response


def rows_as_csv(name: str, row_type: type[Any], rows: Iterable[Any]) -> HttpResponse:
    """Dataclass rows, with a column for each field."""
    header = [field.name for field in dataclasses.fields(row_type)]
    return csv_response(name, header, ([tidy(getattr(row, column)) for column in header] for row in rows))


def tidy(cell: object) -> object:
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds")
    if isinstance(cell, list):
        return " ".join(str(tidy(item)) for item in cell).join("()")
    return round(cell, 4) if isinstance(cell, float) else cell
