"""What every request and response goes through."""

import gzip
from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus

from asgiref.sync import sync_to_async
from django.core.exceptions import BadRequest
from django.core.handlers.asgi import ASGIRequest
from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.middleware.gzip import GZipMiddleware
from django.template.loader import render_to_string
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from readsense_site.web.outages import release_connection

LONG_BYTES = 2**20
STREAM_BLOCK_BYTES = 256 * 1024
# Plotly writes inline styles; scripts come only from our own files.
DIRECTIVES = {
    "default_src": "'self'",
    "style_src": "'self' 'unsafe-inline'",
    "img_src": "'self' data: blob:",
    "object_src": "'none'",
    "base_uri": "'none'",
    "form_action": "'self'",
    "frame_ancestors": "'none'",
}


def content_policy(**changes: str) -> str:
    """The site's Content-Security-Policy. A page that may be framed gives `frame_ancestors`."""
    return "; ".join(f"{name.replace('_', '-')} {value}" for name, value in (DIRECTIVES | changes).items())


class StorableAddresses(MiddlewareMixin):
    """Turns away what a database would raise an error on: SQLite on a huge id, PostgreSQL on NUL."""

    def process_view(
        self, request: HttpRequest, view: object, arguments: object, ids: dict[str, object]
    ) -> None:
        if any(isinstance(value, int) and value > BigIntegerField.MAX_BIGINT for value in ids.values()):
            raise Http404
        if "%00" in request.get_full_path():
            raise BadRequest("The address holds a NUL character.")


class SafeHeaders(MiddlewareMixin):
    """A view may set its own value of either header."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", content_policy())
        response.setdefault("Cache-Control", "private, no-store")
        return response


class ExplainLostForms(MiddlewareMixin):
    """A browser opens a form's address after a sign-in, or from its history. Django would show nothing."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_blank = response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and not response.content
        if is_blank and "text/html" in request.headers.get("Accept", ""):
            response.content = render_to_string("405.html", request=request)
        return response


class CompressPages(GZipMiddleware):
    """Skips streams: under ASGI, Django gzips each chunk by itself, and Chromium reads only the first."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not isinstance(response, HttpResponse):
            return response
        is_long_json = (
            response.get("Content-Type") == "application/json" and len(response.content) > LONG_BYTES
        )
        if is_long_json and "gzip" in request.headers.get("Accept-Encoding", ""):
            # Django's own level would take as long as making the rows did.
            response.content = gzip.compress(response.content, compresslevel=1)
            response["Content-Encoding"], response["Content-Length"] = "gzip", len(response.content)
            patch_vary_headers(response, ["Accept-Encoding"])
        return super().process_response(request, response)


class StreamDownloads(MiddlewareMixin):
    """Under ASGI, Django would read a plain file or generator into memory whole before sending any of it."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if (
            isinstance(request, ASGIRequest)
            and isinstance(response, StreamingHttpResponse)
            and not response.is_async
        ):
            response.streaming_content = in_blocks(iter(response))
        return response


async def in_blocks(parts: Iterator[bytes]) -> AsyncIterator[bytes]:
    def next_block() -> bytes:
        block = bytearray()
        while len(block) < STREAM_BLOCK_BYTES and (part := next(parts, None)) is not None:
            block += part
        release_connection()  # The reader may never ask for the next block
        return bytes(block)

    while block := await sync_to_async(next_block)():
        yield block
