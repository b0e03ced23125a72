"""A code or a mailed link proves whose roster entry it is. `finish` then decides on which account."""

import time
from urllib.parse import urlencode

from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from analytics.errors import InputError
from readsense_site.people.accounts import allow_sign_up
from readsense_site.people.models import User
from readsense_site.rosters import accounts, codes, links
from readsense_site.rosters.models import Entry, MailedLink

PROOF_LIFETIME_S = 900


class AddressForm(forms.Form):
    address = forms.EmailField(max_length=254)


def next_path(request: HttpRequest) -> str:
    path = request.POST.get("next") or request.GET.get("next", "")
    is_ours = path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours else ""


def ways_in(request: HttpRequest, error: str = "", status: int = 200) -> HttpResponse:
    return render(
        request, "rosters/sign_in.html", {"next": next_path(request), "error": error}, status=status
    )


@login_not_required
def code(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return ways_in(request)
    if not ratelimit.consume(request, action="wrong_code", dry_run=True):
        return ways_in(request, "Too many wrong codes came from your network. Try again in a minute.", 429)
    if entry := codes.use_code(request.POST.get("code", "")):
        return proved(request, entry, next_path(request))
    ratelimit.consume(request, action="wrong_code")
    return ways_in(request, "That code is wrong, or no longer works. Your instructor can give you a new one.")


@login_not_required
def ask_for_link(request: HttpRequest) -> HttpResponse:
    """Answers alike whether or not the address is on a roster."""
    if request.method != "POST" or not settings.CAN_SEND_MAIL:
        return ways_in(request)
    form = AddressForm(request.POST)
    if not form.is_valid():
        return ways_in(request, "That is not an e-mail address.")
    address = form.cleaned_data["address"].lower()
    if not ratelimit.consume(request, action="mailed_link", key=address):
        return ways_in(request, "Too many links were asked for. Use the last one, or wait 15 minutes.", 429)
    links.ask_for_link(address, next_path(request))
    return render(request, "rosters/link_sent.html", {"address": address, "next": next_path(request)})


@login_not_required
def open_link(request: HttpRequest, code: str) -> HttpResponse:
    """Only a button uses the link up, since mail scanners open every link."""
    link = MailedLink.objects.filter(code=code, expires_at__gt=timezone.now()).first()
    if link is None:
        return ways_in(request, "That link has expired or has been used. Ask for a new one.")
    entries = {str(entry.pk): entry for entry in codes.open_entries().filter(address=link.address)}
    if (entry := entries.get(request.POST.get("entry", ""))) and link.claim():
        return proved(request, entry, link.next_path)
    context = {
        "entries": entries.values(),
        "next": link.next_path,
        "has_account": Entry.objects.filter(address=link.address).count() > len(entries),
    }
    return render(request, "rosters/open_link.html", context)


def proved(request: HttpRequest, entry: Entry, path: str) -> HttpResponse:
    if not full_account(request):
        auth.logout(request)
    request.session["roster_proof"] = [entry.pk, entry.code_digest, time.time() + PROOF_LIFETIME_S, path]
    if full_account(request) or entry.awaits_proof or "with_account" in request.POST:
        return redirect("rosters:finish")
    return enter(request, entry, None, path)


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    entry_id, code_digest, until_s, path = request.session.get("roster_proof", (0, "", 0, ""))
    entry = codes.open_entries().filter(pk=entry_id, code_digest=code_digest).first()
    if entry is None or time.time() > until_s:
        return redirect("rosters:code")
    account = full_account(request)
    if request.method == "POST" or (account and account.person_id == entry.enrolment.person_id):
        try:
            return enter(request, entry, None if "course_only" in request.POST else account, path)
        except InputError as error:
            messages.error(request, str(error))
    allow_sign_up(request)
    context = {"entry": entry, "account": account, "back": urlencode({"next": request.path})}
    return render(request, "rosters/finish.html", context)


def full_account(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) and request.user.email else None


def enter(request: HttpRequest, entry: Entry, account: User | None, path: str) -> HttpResponse:
    if account:
        accounts.connect(entry, account)
        messages.success(request, "Your account is now connected to your place on the class list.")
    else:
        auth.login(request, accounts.course_only_user(entry), settings.AUTHENTICATION_BACKENDS[0])
        request.session.set_expiry(0)  # Many read on shared computers
    request.session.pop("roster_proof", None)
    course = reverse("dashboards:course", args=[entry.enrolment.course_id])
    return redirect(course if path in ("", "/") else path)
