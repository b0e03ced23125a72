from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from readsense_site.courses import members
from readsense_site.courses.access import own_enrolment
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Course, Purpose, Role, StaffInvitation
from readsense_site.people import invitations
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
    invitation = invitations.open_invitation(StaffInvitation, code)
    accept = partial(members.accept_invitation, invitation)
    onward = reverse("dashboards:course", args=[invitation.course_id])
    return invitations.joining_page(request, invitation.course, "a member of staff", accept, onward)


@require_POST
def choose(request: SignedInRequest, course_id: int) -> HttpResponse:
    student = own_enrolment(request.user, course_id)
    if student.is_staff:
        raise Http404
    for purpose in Purpose:
        if purpose in request.POST:
            record_choice(student, purpose, granted := request.POST[purpose] == "yes")
            effect = (
                "is now recorded, and shown to" if granted else "is no longer recorded, and is hidden from"
            )
            messages.success(request, f"Your {purpose.label.lower()} {effect} the course's staff.")
    return redirect("dashboards:student", course_id, student.pk)
