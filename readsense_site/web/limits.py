"""Caps request bodies. Under ASGI, Django spools a whole body before it looks at who sent it."""

import io
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db import Error, connection
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.urls import Resolver404, ResolverMatch, resolve

from readsense_site.web.middleware import content_policy

DEFAULT_BODY_BYTES = 256 * 1024

View = TypeVar("View", bound=Callable[..., Any])
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


@dataclass
class BodyRefused(Exception):
    status: int
    reason: str  # One of the snippet's
    detail: str


class StartNeeded(Exception):
    """The sender is named in the body, and that has not arrived yet."""


# Gets the request without its body, its route, and as much of the body as has come. Raises to refuse.
SenderCheck = Callable[[HttpRequest, ResolverMatch, bytes], None]


def body_limit(max_bytes: int) -> Callable[[View], View]:
    """Lets a view take a larger body than the default, from those whom server/gate.py admits."""

    def mark(view: View) -> View:
        view.max_body_bytes = max_bytes  # type: ignore[attr-defined]
        return view

    return mark


class LimitBody:
    """Anyone may send a small body. A larger one needs a view that takes it, and a known sender."""

    def __init__(self, application: Callable[..., Awaitable[None]], check_sender: SenderCheck) -> None:
        self.application, self.check_sender = application, check_sender

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        declared_bytes = int(dict(scope["headers"]).get(b"content-length", 0))
        received_bytes, limit_bytes, start = 0, DEFAULT_BODY_BYTES, bytearray()
        admit = sync_to_async(self.admit, thread_sensitive=False)

        async def receive_within_limit() -> Message:
            nonlocal received_bytes, limit_bytes
            message = await receive()
            received_bytes += len(body := message.get("body", b""))
            start.extend(body[: DEFAULT_BODY_BYTES - len(start)])
            if received_bytes > limit_bytes:
                try:
                    limit_bytes = await admit(scope, max(declared_bytes, received_bytes), bytes(start))
                except BodyRefused as refusal:
                    await refuse(scope, send, refusal)
                    return {"type": "http.disconnect"}
            return message

        if declared_bytes > limit_bytes:
            try:
                limit_bytes = await admit(scope, declared_bytes, b"")
            except StartNeeded:
                pass
            except BodyRefused as refusal:
                return await refuse(scope, send, refusal)
        return await self.application(scope, receive_within_limit, send)

    def admit(self, scope: Message, size_bytes: int, start: bytes) -> int:
        """Gives the view's limit."""
        request = ASGIRequest(scope, io.BytesIO())
        try:
            route = resolve(request.path_info)
        except Resolver404:
            raise too_large(DEFAULT_BODY_BYTES) from None
        limit_bytes = getattr(route.func, "max_body_bytes", DEFAULT_BODY_BYTES)
        if size_bytes > limit_bytes:
            raise too_large(limit_bytes)
        try:
            self.check_sender(request, route, start)
        except Error:
            raise BodyRefused(503, "unavailable", "The database is unavailable. Try again later.") from None
        finally:
            connection.close()
        return limit_bytes


def too_large(limit_bytes: int) -> BodyRefused:
    return BodyRefused(413, "size", f"The request is larger than the limit of {filesizeformat(limit_bytes)}.")


async def refuse(scope: Message, send: Send, refusal: BodyRefused) -> None:
    headers = {"access-control-allow-origin": "*", "content-security-policy": content_policy()}
    if b"text/html" in dict(scope["headers"]).get(b"accept", b""):
        headers["content-type"] = "text/html; charset=utf-8"
        body: str = render_to_string("web/refused.html", {"detail": refusal.detail})
    else:
        headers["content-type"] = "application/json"
        body = json.dumps({"refused": refusal.reason, "detail": refusal.detail})
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": refusal.status, "headers": encoded})
    await send({"type": "http.response.body", "body": body.encode()})
