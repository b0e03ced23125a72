import functools
import gzip
from importlib.metadata import version
from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import etag


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database is unreachable"}, status=503)
    return JsonResponse({"status": "ok"})


@functools.cache
def gzipped_plotly() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), compresslevel=6)


@login_not_required
@etag(lambda request: version("plotly"))
def plotly_script(request: HttpRequest) -> HttpResponse:
    """Plotly's JavaScript, which ships inside its Python package."""
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=86400"}
    return HttpResponse(gzipped_plotly(), content_type="text/javascript; charset=utf-8", headers=headers)
