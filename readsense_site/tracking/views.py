"""What the snippet calls over HTTP. docs/wire-protocol.md is the reference."""

import functools
import time
from collections.abc import Callable
from typing import Annotated

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from analytics.errors import InputError
from readsense_site.courses import snapshots
from readsense_site.courses.models import Site
from readsense_site.people.accounts import SignedInRequest
from readsense_site.tracking import sessions
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.origins import sending_site
from readsense_site.tracking.refusals import Refused, Reply, parse, unavailable
from readsense_site.tracking.tokens import issue_token, require_holder
from readsense_site.tracking.visits import Hello, PagePath, find_page, open_visit
from readsense_site.web.limits import body_limit
from readsense_site.web.outages import release_connection

ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
FLOOD_PAUSE_S = 0.25


class Delivery(Hello):
    batches: Annotated[list[bytes], msgspec.Meta(max_length=100)]


class SentCapture(snapshots.Capture):
    token: str
    page: PagePath


def slow_down_flood(replies: list[Reply]) -> None:
    """A refusal costs nearly as much as an answer, so a client that asks again at once must wait for it."""
    if any(reply.get("refused") == "rate" for reply in replies):
        release_connection()
        time.sleep(FLOOD_PAUSE_S)


def endpoint(answer: Callable[[HttpRequest], Reply]) -> Callable[[HttpRequest], HttpResponse]:
    """No cookie is read here, so there is nothing to forge, and any site may read why it was refused."""

    @login_not_required
    @csrf_exempt
    @require_POST
    @functools.wraps(answer)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            return JsonResponse(answer(request), headers=ANY_ORIGIN)
        except (Refused, Error) as error:
            refusal = error if isinstance(error, Refused) else unavailable()
            slow_down_flood([refusal.reply])
            return JsonResponse(refusal.reply, status=refusal.status, headers=ANY_ORIGIN)

    return view


@endpoint
def session(request: HttpRequest) -> Reply:
    return sessions.describe(
        *sessions.identify(parse(request.body, sessions.SessionRequest), request.headers)
    )


@endpoint
def consent(request: HttpRequest) -> Reply:
    asked = parse(request.body, sessions.SessionRequest)
    course, reader = sessions.identify(asked, request.headers)
    return sessions.describe(
        course, sessions.apply_choices(course, reader, asked, request.META["REMOTE_ADDR"])
    )


@endpoint
def batches(request: HttpRequest) -> Reply:
    delivery = parse(request.body, Delivery)
    replies = ingest(open_visit(delivery, request.headers), delivery.batches)
    slow_down_flood(replies)
    return {"replies": replies}


@body_limit(snapshots.MAX_SNAPSHOT_BYTES)
@endpoint
def snapshot(request: HttpRequest) -> Reply:
    capture = parse(request.body, SentCapture)
    sender = require_holder(capture.token)
    if not sender.is_staff:
        raise Refused("token", "Only course staff can take a snapshot.")
    origin = sending_site(sender.course, request.headers)
    if not origin:
        raise Refused("origin", "A reading that ReadSense hosts needs no snapshot.")
    try:
        draft = snapshots.store_draft(find_page(sender.course, origin, capture.page), capture)
    except InputError as error:
        raise Refused("size", str(error)) from None
    return {"preview_url": settings.SITE_URL + reverse("courses:snapshot", args=[sender.course_id, draft.pk])}


def sign_in(request: SignedInRequest) -> HttpResponse:
    """The pop-up that hands a token to the page that opened it, if the course lists that page's site."""
    site = get_object_or_404(
        Site, course__key=request.GET.get("course", ""), origin=request.GET.get("origin", "")
    )
    reader = site.course.enrolments.filter(person=request.user.person_id).first()
    context = {"site": site, "reader": reader, "token": reader and issue_token(reader)}
    return render(request, "tracking/sign_in.html", context)


@login_not_required
@require_safe
def script(request: HttpRequest) -> HttpResponse:
    code = (settings.ASSETS_DIR / "static/built/tracker/tracker.script.js").read_bytes()
    headers = {**ANY_ORIGIN, "Cache-Control": "public, max-age=600"}
    return HttpResponse(code, content_type="text/javascript; charset=utf-8", headers=headers)
