"""The pages that an LMS may put in a frame. They have no session, since a frame may get no cookies."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from analytics.errors import InputError
from readsense_site.lti.models import Platform
from readsense_site.web.middleware import content_policy

View = Callable[..., HttpResponse]


def framed_by(origins: Iterable[str], response: HttpResponse, posts_to: Iterable[str] = ()) -> HttpResponse:
    response["Content-Security-Policy"] = content_policy(
        frame_ancestors=" ".join(sorted(set(origins))) or "'none'",
        form_action=" ".join(["'self'", *posts_to]),
    )
    return response


def refusal(request: HttpRequest, reason: object) -> HttpResponse:
    return render(request, "lti/refused.html", {"reason": reason}, status=403)


def lms_facing(view: View) -> View:
    """A signature or a secret in the address stands in for both sign-in and the CSRF token."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except InputError as error:  # Perhaps before the platform is known
            registered = Platform.objects.values_list("origins", flat=True)
            return framed_by([origin for each in registered for origin in each], refusal(request, error))

    return login_not_required(csrf_exempt(xframe_options_exempt(guarded)))
