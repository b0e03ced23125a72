"""Who may see what in a course. Anyone else gets 404, so that they learn nothing."""

from django.conf import settings
from django.http import Http404
from django.shortcuts import get_object_or_404

from readsense_site.courses.groups import Group
from readsense_site.courses.models import Course, Enrolment, Page
from readsense_site.courses.pages import shown_pages
from readsense_site.people.models import User


def own_enrolment(user: User, course_id: int) -> Enrolment:
    return get_object_or_404(
        Enrolment.objects.select_related("course"), course=course_id, person=user.person_id
    )


def staff_member(user: User, course_id: int) -> Enrolment:
    viewer = own_enrolment(user, course_id)
    if not viewer.is_staff:
        raise Http404
    return viewer


def staff_course(user: User, course_id: int) -> Course:
    return staff_member(user, course_id).course


def staff_and_page(user: User, course_id: int, page_id: int) -> tuple[Enrolment, Page]:
    viewer = staff_member(user, course_id)
    return viewer, shown_page(viewer, page_id)


def shown_page(staff: Enrolment, page_id: int) -> Page:
    return get_object_or_404(shown_pages(staff.course), pk=page_id)


def viewer_and_student(user: User, course_id: int, student_id: int) -> tuple[Enrolment, Enrolment]:
    """Staff see every student of their course; a student sees only themselves."""
    viewer = own_enrolment(user, course_id)
    students = Group(viewer.course).students.select_related("person")
    return viewer, get_object_or_404(
        students if viewer.is_staff else students.filter(pk=viewer.pk), pk=student_id
    )


def may_see_results(viewer: Enrolment, student: Enrolment) -> bool:
    """A student who has stopped sharing still sees their own results. Staff no longer do."""
    return viewer == student or bool(student.shares_activity)


def may_see_gaze(viewer: Enrolment, student: Enrolment) -> bool:
    is_shared = bool(student.shares_activity and student.shares_gaze)
    return settings.CAMERA_ALLOWED and (viewer == student or is_shared)
