"""Long tables that are searched, sorted and paged by the query string."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


@dataclass
class Listing:
    page: Page
    search: str
    sort: str  # A field's name, after a minus sign if it descends
    page_key: str = "page"  # In the query string


def folded(text: str) -> str:
    """Without case or accents, so that "zoe" finds "Zoë"."""
    if text.isascii():
        return text.casefold()
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).casefold()


def in_natural_order(text: str) -> str:
    """A sort key that puts P2 before P10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), folded(text))


def listing(request: HttpRequest, rows: Sequence[Any], fields: Sequence[str], per_page: int = 100) -> Listing:
    """`fields` may be sorted by; the first is also searched. Rows with no value always come last."""
    search, sort = request.GET.get("search", "").strip(), request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in fields else fields[0]
    field, wanted = sort.removeprefix("-"), folded(search)

    in_order = functools.cache(in_natural_order)

    def key(row: Any) -> Any:
        value = getattr(row, field)
        return in_order(value) if isinstance(value, str) else value

    found = [row for row in rows if wanted in folded(getattr(row, fields[0]))] if search else rows
    ordered = sorted(
        (row for row in found if getattr(row, field) is not None), key=key, reverse=sort != field
    )
    ordered += [row for row in found if getattr(row, field) is None]
    return Listing(Paginator(ordered, per_page).get_page(request.GET.get("page")), search, sort)


def paged(request: HttpRequest, rows: Any, searched: str = "", per_page: int = 50) -> Listing:
    """For rows in order already. Only one page is fetched; the database searches the field `searched`."""
    search = request.GET.get("search", "").replace("\0", "").strip() if searched else ""
    found = rows.filter(**{f"{searched}__icontains": search}) if search else rows
    return Listing(Paginator(found, per_page).get_page(request.GET.get("page")), search, "")
