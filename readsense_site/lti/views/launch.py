"""The steps of a launch: `login`, the LMS, `launch`, and `arrive`."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from lti_tool.models import Key

from analytics.errors import InputError
from readsense_site.courses.models import Course, Page, Role
from readsense_site.lti import configuration, contexts, handshake, launches
from readsense_site.lti.enrolling import Earlier, EarlierPlaceError
from readsense_site.lti.launches import Arrival
from readsense_site.lti.views.framing import framed_by, lms_facing
from readsense_site.people.api_tokens import digest
from readsense_site.people.models import new_secret

NO_READING = "This link's reading has been deleted, or belongs to a course that this one is not a copy of."


@login_not_required
def key_set(request: HttpRequest) -> JsonResponse:
    return JsonResponse(Key.objects.as_jwks())


@login_not_required
def canvas_json(request: HttpRequest) -> JsonResponse:
    return JsonResponse(configuration.for_canvas())


def cookie_name(nonce: str) -> str:
    """One for each launch, as several may be under way. The prefix stops a sibling site from setting it."""
    return f"{'__Host-' * settings.SESSION_COOKIE_SECURE}lti-{nonce[:12]}"


@lms_facing
def login(request: HttpRequest) -> HttpResponse:
    sent = request.POST or request.GET
    asked = {name: str(sent[name]).replace("\0", "") for name in handshake.LOGIN_PARAMETERS if name in sent}
    platform = handshake.platform_asking(asked)
    is_framed = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    if is_framed and asked.get("target_link_uri") != configuration.choosing_address():
        page = render(request, "lti/new_tab.html", {"url": reverse("lti:login", query=asked)})
        return framed_by(platform.origins, page)
    secret = new_secret()
    response = redirect(handshake.authentication_url(platform, asked, nonce := digest(secret)))
    if not is_framed:
        response.set_cookie(
            cookie_name(nonce),
            secret,
            max_age=launches.LIFETIME,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return framed_by(platform.origins, response)


@lms_facing
def launch(request: HttpRequest) -> HttpResponse:
    """Redirects, since the browser sends no cookie with another site's POST."""
    if request.method != "POST":
        raise InputError(handshake.NOT_FROM_LMS)
    return redirect("lti:arrive", launches.begin(*handshake.verify(request.POST)).code)


@lms_facing
def arrive(request: HttpRequest, code: str) -> HttpResponse:
    arrival = Arrival(code)
    claims = arrival.claims
    secret = request.COOKIES.get(cookie_name(claims.nonce), "")
    if not claims.is_choosing and not constant_time_compare(digest(secret), claims.nonce):
        raise InputError(
            "This launch began in another browser, or this one blocks cookies here. Open the link from "
            "your course in a new tab, with cookies allowed for this site."
        )
    course = arrival.course()
    if course is None:
        return framed_by(arrival.platform.origins, set_up(request, arrival))
    if claims.is_choosing:
        arrival.join(course)
        return redirect("lti:choose", code)
    try:
        page = arrival.join(course)
    except EarlierPlaceError as earlier:
        owns_it = request.user.is_authenticated and request.user.person_id == earlier.place.person_id
        if request.method != "POST":
            return render(request, "lti/earlier_place.html", {"course": course, "owns_it": owns_it})
        page = arrival.join(course, Earlier.TAKE if owns_it and "take" in request.POST else Earlier.LEAVE)
    return sign_in(request, arrival, course, page)


def set_up(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    if arrival.claims.participant.role != Role.STAFF:
        raise InputError(launches.NOT_SET_UP)
    context: dict[str, object] = {"title": arrival.claims.context}
    if request.method == "POST":
        try:
            contexts.connect(arrival.launch.deployment, arrival.claims, request.POST.get("code"))
            return redirect(request.path)
        except InputError as error:
            context["error"] = error
    return render(request, "lti/set_up.html", context)


def sign_in(request: HttpRequest, arrival: Arrival, course: Course, page: Page | None) -> HttpResponse:
    if not arrival.launch.claim():
        raise InputError(launches.FINISHED)
    auth.login(request, arrival.launch.user, settings.AUTHENTICATION_BACKENDS[0])
    request.session.set_expiry(0)  # Many read on shared computers
    is_staff = arrival.claims.participant.role == Role.STAFF
    if page:
        response = redirect("dashboards:page" if is_staff else "readings:read", course.pk, page.pk)
    else:
        response = redirect("dashboards:course", course.pk)
        if arrival.claims.link_code:
            advice = "Choose a reading for it again in the LMS." if is_staff else "Tell your instructor."
            messages.warning(request, f"{NO_READING} {advice}")
    response.delete_cookie(cookie_name(arrival.claims.nonce), samesite="Lax")
    return response
