"""Listings that are in order already, and of which only one page is fetched."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from readsense_site.web.listing import Listing


def paged(request: HttpRequest, rows: Any, searched: str = "", per_page: int = 50) -> Listing:
    """`rows` is a sequence, or a query set whose field `searched` the database searches."""
    search = request.GET.get("search", "").replace("\0", "").strip() if searched else ""
    found = rows.filter(**{f"{searched}__icontains": search}) if search else rows
    return Listing(Paginator(found, per_page).get_page(request.GET.get("page")), search, "")
