"""Turns a large upload away before it is spooled, unless a member of the study sends it."""

import io
from collections.abc import Awaitable, Callable

from asgiref.sync import sync_to_async
from django.contrib.auth import get_user
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import HttpResponse, JsonResponse
from django.urls import Resolver404, resolve
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from readsense_site.lab.access import own_studies
from readsense_site.people.api_tokens import BearerAuthentication
from readsense_site.people.models import User
from readsense_site.web.limits import DEFAULT_BODY_BYTES, Message, Receive, Send


class MembersOnly:
    """ASGI middleware for every route that has a `study_id`."""

    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        is_large = (
            b"transfer-encoding" in headers or int(headers.get(b"content-length", 0)) > DEFAULT_BODY_BYTES
        )
        refusal = await sync_to_async(_refusal, thread_sensitive=False)(scope) if is_large else None
        if refusal is None:
            return await self.application(scope, receive, send)
        start = {"status": refusal.status_code, "headers": [(b"content-type", b"application/json")]}
        await send({"type": "http.response.start", **start})
        return await send({"type": "http.response.body", "body": refusal.content})


def _refusal(scope: Message) -> JsonResponse | None:
    request = ASGIRequest(scope, io.BytesIO())
    try:
        study_id = resolve(request.path_info).kwargs["study_id"]
    except (Resolver404, KeyError):
        return None
    SessionMiddleware(lambda _: HttpResponse()).process_request(request)
    try:
        user, _ = BearerAuthentication().authenticate(Request(request)) or (get_user(request), None)
        if not isinstance(user, User):
            raise AuthenticationFailed("Sign in, or send a token, before you upload.")
        is_member = own_studies(user).filter(pk=study_id).exists()
        return None if is_member else JsonResponse({"detail": "There is no such study."}, status=404)
    except AuthenticationFailed as error:
        return JsonResponse({"detail": error.detail}, status=401)
    finally:
        connection.close()
