"""Who may see what in a course. Anyone else gets 404, so that they learn nothing."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.people.models import User


def staff_courses(user: User) -> QuerySet[Course]:
    return Course.objects.filter(enrolments__person=user.person_id, enrolments__role=Role.STAFF)


def staff_course(user: User, course_id: int) -> Course:
    return get_object_or_404(staff_courses(user), pk=course_id)


def own_enrolment(user: User, course_id: int) -> Enrolment:
    return get_object_or_404(
        Enrolment.objects.select_related("course"), course=course_id, person=user.person_id
    )


def students_of(course: Course) -> QuerySet[Enrolment]:
    return course.enrolments.exclude(role=Role.STAFF).select_related("person")


def viewer_and_student(user: User, course_id: int, student_id: int) -> tuple[Enrolment, Enrolment]:
    """Staff see every student of their course; a student sees only themselves."""
    viewer = own_enrolment(user, course_id)
    students = students_of(viewer.course)
    return viewer, get_object_or_404(
        students if viewer.is_staff else students.filter(pk=viewer.pk), pk=student_id
    )


def may_see_results(viewer: Enrolment, student: Enrolment) -> bool:
    """A student who has stopped sharing still sees their own results. Staff no longer do."""
    return viewer == student or bool(student.shares_activity)
