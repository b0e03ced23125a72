"""A password, address or API token on an LMS's account would outlast the person's place in the LMS."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from readsense_site.people.models import User
from readsense_site.rosters.middleware import WAYS_IN_AND_OUT


class SignInThroughLms(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        route = request.resolver_match.view_name if request.resolver_match else ""
        if not route.startswith(("account_", "socialaccount_", "people:account")) or route in WAYS_IN_AND_OUT:
            return None
        if not (isinstance(request.user, User) and request.user.is_from_lms):
            return None
        is_refusal = (route, request.method) != ("people:account", "GET")
        return render(request, "lti/account.html", status=403 if is_refusal else 200)
