"""Making courses, and letting people in and out."""

from django.db import transaction

from readsense_site.courses import changes, removals
from readsense_site.courses.models import Course, Enrolment, Role, StaffInvitation
from readsense_site.courses.pages import delete_pages, made_by_staff
from readsense_site.people.models import Person


@transaction.atomic
def create_course(title: str, instructor: Person) -> Course:
    course = Course.objects.create(title=title)
    enrol(course, instructor, Role.STAFF)
    return course


@transaction.atomic
def enrol(course: Course, person: Person, role: Role) -> Enrolment:
    """Someone who is already in the course keeps their role."""
    enrolment, is_new = Enrolment.objects.get_or_create(course=course, person=person, defaults={"role": role})
    if is_new:
        changes.course_changed(course.pk)
    return enrolment


@transaction.atomic
def accept_invitation(invitation: StaffInvitation, person: Person) -> bool:
    if not invitation.claim():
        return False
    Enrolment.objects.update_or_create(
        course=invitation.course,
        person=person,
        defaults={"role": Role.STAFF, "shares_activity": None, "shares_gaze": None},
    )
    changes.class_changed(invitation.course)
    return True


@transaction.atomic
def remove(enrolment: Enrolment) -> None:
    """Also deletes all that was recorded about them in this course."""
    course = enrolment.course
    removals.hold_off_summaries(course.pk)
    opened = list(course.pages.filter(visits__enrolment=enrolment).values_list("pk", flat=True).distinct())
    enrolment.delete()
    removals.drop_summaries(course.pk, opened)
    delete_pages(course, course.pages.filter(pk__in=opened, visits=None).exclude(made_by_staff(course)))
    forget_if_unknown([enrolment.person_id])
    if enrolment.is_staff:  # They have seen the links
        course.invitations.all().delete()
    changes.class_changed(course)


def forget_if_unknown(person_ids: list[int]) -> None:
    """Without an account or a course, only a name and a host site's id would be left of them."""
    Person.objects.filter(pk__in=person_ids, user=None, enrolments=None).delete()
