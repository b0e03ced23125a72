"""A person's own data: through their sign-in, or through a short-lived key that the snippet asks for."""

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from readsense_site.people.accounts import SignedInRequest
from readsense_site.privacy import notices, subjects
from readsense_site.privacy.erasure import erase
from readsense_site.privacy.export import archive
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.views.pages import NOT_CONFIRMED, is_confirmed, overview
from readsense_site.tracking import sessions
from readsense_site.tracking.refusals import Refused, Reply, parse
from readsense_site.tracking.views import endpoint


def own(request: SignedInRequest) -> HttpResponseBase:
    return _serve(request, Subject(request.user.person))


@login_not_required
def reader(request: HttpRequest, key: str) -> HttpResponseBase:
    subject = subjects.key_holder(key)
    return _serve(request, subject) if subject else render(request, "privacy/expired.html", status=404)


def _serve(request: HttpRequest, subject: Subject) -> HttpResponseBase:
    if "download" in request.POST:
        if ratelimit.consume(request, action="data_download", key=str(subject.person.pk)):
            return archive.download(subject)
        return HttpResponse("Too many downloads. Wait a minute.", content_type="text/plain", status=429)
    error = ""
    if request.method == "POST" and not (error := _objection(request, subject)):
        if erase(subject.person.pk):
            messages.success(request, "Your data is erased. Your account stays, for what only you can run.")
            return redirect("privacy:own")
        if subject.account:
            auth.logout(request)
        return redirect("privacy:erased")
    has_own_account = subject.account and subject.account.email
    may_have_lab_data = not has_own_account and any(
        each.course.admissions.exists() for each in subject.enrolments
    )
    context = overview(request, subject) | {"error": error, "lab_is_out_of_reach": may_have_lab_data}
    return render(request, "privacy/own.html", context)


def _objection(request: HttpRequest, subject: Subject) -> str:
    account = subject.account
    if not is_confirmed(request):
        return NOT_CONFIRMED
    if account is None or not account.has_usable_password():
        return ""
    if not ratelimit.consume(request, action="reauthenticate", user=account):
        return "Nothing was erased. There were too many tries; wait a minute."
    return (
        ""
        if account.check_password(request.POST.get("password", ""))
        else "Nothing was erased. The password is wrong."
    )


@login_not_required
def erased(request: HttpRequest) -> HttpResponse:
    return render(request, "privacy/erased.html")


@endpoint
def reader_link(request: HttpRequest) -> Reply:
    _, reader = sessions.identify(parse(request.body, sessions.SessionRequest), request.headers)
    if reader is None:
        raise Refused("token", "ReadSense does not know you in this browser. Reload the page.")
    if subjects.is_known_by_token_alone(reader):
        return {"url": settings.SITE_URL + reverse("privacy:reader", args=[subjects.reader_key(reader)])}
    return {"url": settings.SITE_URL + reverse("privacy:own")}


@require_POST
def claim(request: SignedInRequest, link_id: int) -> HttpResponse:
    link = get_object_or_404(Subject(request.user.person).unconfirmed_links, pk=link_id)
    notices.ask_to_confirm(link)
    return redirect("privacy:own")
