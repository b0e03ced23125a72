"""Who may send a large body. `web.limits.LimitBody` asks before it is spooled; views still check access."""

import re

from django.contrib.auth import get_user
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import ResolverMatch
from rest_framework.exceptions import APIException, NotAuthenticated
from rest_framework.request import Request

from analytics.errors import InputError
from readsense_site.courses.access import staff_member
from readsense_site.lab.access import own_study
from readsense_site.lti.launches import Arrival
from readsense_site.people.api_tokens import BearerAuthentication
from readsense_site.people.models import User
from readsense_site.tracking.tokens import token_holder
from readsense_site.web.limits import DEFAULT_BODY_BYTES, BodyRefused, StartNeeded

TOKEN_FIELD = re.compile(rb'"token"\s*:\s*"([\w:.-]{1,500})"')


def check_sender(request: HttpRequest, route: ResolverMatch, start: bytes) -> None:
    """A member of the study, staff of the course, or on any other route an administrator."""
    if route.view_name == "tracking:snapshot":
        return _check_token(start)
    if route.view_name == "lti:choose":
        return _check_launch(route.kwargs["code"])
    user = _sender(request)
    try:
        if "study_id" in route.kwargs:
            own_study(user, route.kwargs["study_id"])
        elif "course_id" in route.kwargs:
            staff_member(user, route.kwargs["course_id"])
        elif not user.is_administrator:
            raise Http404
    except Http404:
        raise BodyRefused(404, "course", "There is no such course or study of yours.") from None


def _sender(request: HttpRequest) -> User:
    SessionMiddleware(lambda _: HttpResponse()).process_request(request)
    try:
        user, _ = BearerAuthentication().authenticate(Request(request)) or (get_user(request), None)
        if not isinstance(user, User):
            raise NotAuthenticated("Sign in, or send a token, before you upload.")
    except APIException as error:
        raise BodyRefused(error.status_code, "token", str(error.detail)) from None
    return user


def _check_launch(code: str) -> None:
    try:
        Arrival(code).course_to_choose_in()
    except InputError as error:
        raise BodyRefused(403, "token", str(error)) from None


def _check_token(start: bytes) -> None:
    if not start:
        raise StartNeeded
    field = TOKEN_FIELD.search(start)
    sender = token_holder(field[1].decode()) if field else None
    if not (sender and sender.is_staff):
        detail = f"A snapshot needs a token of course staff within its first {DEFAULT_BODY_BYTES >> 10} KiB."
        raise BodyRefused(403, "token", detail)
