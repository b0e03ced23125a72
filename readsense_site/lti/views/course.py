"""What a course's staff see of its connection."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses import members
from readsense_site.courses.access import staff_course
from readsense_site.courses.models import Course, Role
from readsense_site.lti import contexts, sync
from readsense_site.lti.models import Context, Member, Platform
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.live import render_live


def status(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    lms = Context.objects.filter(course=course).select_related("deployment__registration").first()
    if lms and request.method == "POST":
        sync.ask(lms)
        return redirect("lti:course", course_id)
    from_lms = Member.objects.filter(enrolment__course=course)

    def context() -> dict[str, Any]:
        return {
            "course": course,
            "lms": lms,
            "has_platforms": Platform.objects.filter(is_active=True).exists(),
            "students": from_lms.filter(has_left=False, enrolment__role=Role.STUDENT).count(),
            "leavers": from_lms.filter(has_left=True)
            .select_related("enrolment__person")
            .order_by("enrolment__person__name"),
        }

    revision = lms and f"{lms.is_syncing} {lms.sync_tried_at}"
    return render_live(request, "lti/course.html", revision, context)


@require_POST
def remove_leaver(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponse:
    students = staff_course(request.user, course_id).enrolments
    student = get_object_or_404(students, pk=student_id, lms_member__has_left=True)
    messages.success(request, f"{student} is removed, with all that was recorded in this course.")
    members.remove(student)
    return redirect("lti:course", course_id)


@require_POST
def disconnect(request: SignedInRequest, course_id: int) -> HttpResponse:
    contexts.disconnect(staff_course(request.user, course_id))
    messages.success(request, "The course is disconnected from the LMS. Its people and data stay.")
    return redirect("lti:course", course_id)


def connection_code(request: SignedInRequest) -> HttpResponse:
    """A code is carried by hand, since the LMS's frame cannot know who is signed in here."""
    courses = Course.objects.filter(
        enrolments__person=request.user.person_id, enrolments__role=Role.STAFF, lms=None
    )
    chosen = {str(course.pk): course for course in courses}.get(request.POST.get("course", ""))
    context = {"courses": courses, "chosen": chosen, "code": chosen and chosen.invitations.create().code}
    return render(request, "lti/connection_code.html", context)
