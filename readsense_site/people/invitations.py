"""What the pages of courses and studies do with links that let one colleague in."""

from collections.abc import Callable
from typing import TypeVar

from django.conf import settings
from django.db.models import Manager
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from readsense_site.people.accounts import allow_sign_up
from readsense_site.people.models import Invitation, Person

Kind = TypeVar("Kind", bound=Invitation)


def open_links(invitations: Manager[Kind], route: str) -> list[str]:
    codes = invitations.filter(expires_at__gt=timezone.now()).values_list("code", flat=True)
    return [settings.SITE_URL + reverse(route, args=[code]) for code in codes]


def invite_or_cancel(request: HttpRequest, invitations: Manager[Kind]) -> None:
    if "cancel" in request.POST:
        invitations.all().delete()
    else:
        invitations.create()


def open_invitation(kind: type[Kind], code: str) -> Kind:
    return get_object_or_404(kind, code=code, expires_at__gt=timezone.now())


def joining_page(
    request: HttpRequest, place: object, role: str, accept: Callable[[Person], bool], onward: str
) -> HttpResponse:
    """`accept` gives False if someone else has just used the link."""
    if request.method == "POST" and request.user.is_authenticated:
        if not accept(request.user.person):
            raise Http404
        return redirect(onward)
    allow_sign_up(request)
    return render(request, "people/invitation.html", {"place": place, "role": role})
