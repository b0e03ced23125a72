"""Caps request bodies. Under ASGI, Django spools a whole body before it looks at who sent it."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from django.template.defaultfilters import filesizeformat
from django.urls import Resolver404, resolve

DEFAULT_BODY_BYTES = 256 * 1024

View = TypeVar("View", bound=Callable[..., Any])
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def body_limit(max_bytes: int) -> Callable[[View], View]:
    """Lets a view take a larger body than the default."""

    def mark(view: View) -> View:
        view.max_body_bytes = max_bytes  # type: ignore[attr-defined]
        return view

    return mark


def max_body_bytes(path: str) -> int:
    try:
        return getattr(resolve(path).func, "max_body_bytes", DEFAULT_BODY_BYTES)
    except Resolver404:
        return DEFAULT_BODY_BYTES


class LimitBody:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        declared_bytes = int(dict(scope["headers"]).get(b"content-length", 0))
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            size = max(declared_bytes, received_bytes)
            if size > DEFAULT_BODY_BYTES and size > (limit := max_body_bytes(scope["path"])):
                await refuse(send, limit)
                return {"type": "http.disconnect"}
            return message

        await self.application(scope, receive_within_limit, send)


async def refuse(send: Send, limit_bytes: int) -> None:
    detail = f"The request is larger than the limit of {filesizeformat(limit_bytes)}."
    headers = [(b"content-type", b"application/json"), (b"access-control-allow-origin", b"*")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send(
        {"type": "http.response.body", "body": json.dumps({"refused": "size", "detail": detail}).encode()}
    )
