"""Keeps course-only accounts to their course, and tells them how to get elsewhere."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from readsense_site.people.models import User
from readsense_site.rosters.accounts import CourseOnlyError

WAYS_IN_AND_OUT = ("account_login", "account_logout")


class KeepToCourse(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: object, arguments: object, ids: dict[str, Any]
    ) -> HttpResponse | None:
        route = request.resolver_match.view_name if request.resolver_match else ""
        # A password, address, API token or study would outlast the code, or reach beyond the course.
        is_closed = route.startswith(("account_", "people:account", "lab:")) and route not in WAYS_IN_AND_OUT
        if not is_closed and ("course_id" not in ids or request.path.startswith("/api/")):
            return None
        user = request.user
        if not isinstance(user, User) or user.email:
            return None
        if not is_closed and user.person.enrolments.filter(course=ids["course_id"]).exists():
            return None
        return explain(request, is_refusal=(route, request.method) != ("people:account", "GET"))

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return explain(request, is_refusal=True) if isinstance(error, CourseOnlyError) else None


def explain(request: HttpRequest, is_refusal: bool) -> HttpResponse:
    return render(
        request, "rosters/course_only.html", {"is_refusal": is_refusal}, status=403 if is_refusal else 200
    )
