"""Tables as CSV downloads."""

import codecs
import csv
import dataclasses
import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from readsense_site.web.outages import release_connection

Row = TypeVar("Row")

BLOCK_BYTES = 256 * 1024
PARTS = 10
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def csv_response(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> HttpResponseBase:
    """A table of more than one block is streamed, and its later rows are made as they are sent."""
    blocks = csv_blocks(itertools.chain([header], rows))
    first = codecs.BOM_UTF8 + next(blocks)  # Excel reads UTF-8 only after a byte-order mark
    headers = {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, f"{name}.csv") or "",
    }
    if len(first) < BLOCK_BYTES:
        return HttpResponse(first, headers=headers)
    return StreamingHttpResponse(itertools.chain([first], blocks), headers=headers)


def csv_blocks(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    writer = csv.writer(text := io.StringIO())
    for row in rows:
        writer.writerow(map(as_text, row))
        if text.tell() >= BLOCK_BYTES:
            yield text.getvalue().encode()
            writer = csv.writer(text := io.StringIO())
    yield text.getvalue().encode()


def in_parts(rows: QuerySet[Any], load: Callable[[QuerySet[Any]], Iterable[Row]]) -> Iterator[Row]:
    """For a long download. A cursor would hold a database connection for as long as its reader likes."""
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    for part in range(PARTS):
        start, end = (len(ids) * edge // PARTS for edge in (part, part + 1))
        if start < end:
            loaded = list(load(rows.filter(pk__gte=ids[start], pk__lte=ids[end - 1])))
            release_connection()
            yield from loaded


def rows_as_csv(name: str, row_type: type[Any], rows: Iterable[Any]) -> HttpResponseBase:
    """Dataclass rows, with a column for each field."""
    header = [field.name for field in dataclasses.fields(row_type)]
    return csv_response(name, header, ([tidy(getattr(row, column)) for column in header] for row in rows))


def tidy(cell: object) -> object:
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds")
    if isinstance(cell, list):
        return " ".join(str(tidy(item)) for item in cell).join("()")
    return round(cell, 4) if isinstance(cell, float) else cell
