from copy import copy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses import deleting, members
from readsense_site.courses.access import staff_course
from readsense_site.courses.forms import CourseForm
from readsense_site.courses.models import Role
from readsense_site.people import invitations, places
from readsense_site.people.accounts import SignedInRequest


def course_settings(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    form = CourseForm(request.POST or None, instance=copy(course))
    if form.is_valid():
        form.instance.save(update_fields=list(form.fields))
        messages.success(request, "Saved.")
        return redirect("courses:settings", course.pk)
    staff = course.enrolments.filter(role=Role.STAFF).select_related("person__user")
    context = {
        "course": course,
        "form": form,
        "colleagues": [(member.person, member.pk) for member in staff],
        "invitations": invitations.open_links(course.invitations, "courses:join_staff"),
    }
    return render(request, "courses/settings.html", context)


@require_POST
def invite(request: SignedInRequest, course_id: int) -> HttpResponse:
    invitations.invite_or_cancel(request, staff_course(request.user, course_id).invitations)
    return redirect("courses:settings", course_id)


@require_POST
def remove_member(request: SignedInRequest, course_id: int, member_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    # Nobody removes themselves, so a course always keeps a member of staff.
    others = course.enrolments.exclude(person=request.user.person)
    member = get_object_or_404(others.select_related("person"), pk=member_id)  # The person may go too
    members.remove(member)
    places.say_removed(request, member, course, was_colleague=member.is_staff)
    if member.is_staff and course.sites.exists():
        messages.info(request, "If your site uses the signing secret, replace it under Set-up.")
    return redirect("courses:settings" if member.is_staff else "dashboards:students", course_id)


@require_POST
def delete_course(request: SignedInRequest, course_id: int) -> HttpResponse:
    if places.delete_if_confirmed(request, staff_course(request.user, course_id), deleting.delete_course):
        return redirect("dashboards:courses")
    return redirect("courses:settings", course_id)
