from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from readsense_site.courses import members
from readsense_site.courses.access import own_enrolment
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Course, Purpose, Role, StaffInvitation
from readsense_site.people.accounts import SignedInRequest, allow_sign_up


@login_not_required
def join(request: HttpRequest, code: str) -> HttpResponse:
    course = get_object_or_404(Course, join_code=code)
    onward = request.GET.get("next", "")
    onward = onward if onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None) else ""
    if request.user.is_authenticated:
        if request.method == "POST":
            members.enrol(course, request.user.person, Role.STUDENT)
            return redirect(onward or reverse("dashboards:course", args=[course.pk]))
        if onward and course.enrolments.filter(person=request.user.person).exists():
            return redirect(onward)
    allow_sign_up(request)
    return render(request, "people/invitation.html", {"place": course, "role": "a student"})


@login_not_required
def join_staff(request: HttpRequest, code: str) -> HttpResponse:
    invitation = get_object_or_404(StaffInvitation, code=code, expires_at__gt=timezone.now())
    if request.method == "POST" and request.user.is_authenticated:
        if not members.accept_invitation(invitation, request.user.person):
            raise Http404
        return redirect("dashboards:course", invitation.course_id)
    allow_sign_up(request)
    return render(
        request, "people/invitation.html", {"place": invitation.course, "role": "a member of staff"}
    )


@require_POST
def choose(request: SignedInRequest, course_id: int) -> HttpResponse:
    student = own_enrolment(request.user, course_id)
    if student.is_staff:
        raise Http404
    for purpose in Purpose:
        if purpose in request.POST:
            record_choice(student, purpose, request.POST[purpose] == "yes")
    return redirect("dashboards:student", course_id, student.pk)
