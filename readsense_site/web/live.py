"""Pages that update while open. The browser's side is pages_js/live.ts."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def render_live(
    request: HttpRequest, template: str, revision: object, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """Render a page whose `data-live` parts follow `revision`. An up-to-date poll costs no rendering."""
    if request.headers.get("X-Revision") == str(revision):
        return HttpResponse(status=204)
    return render(request, template, {**context(), "revision": str(revision)})
