"""Deleting a course. It is gone for everyone at once; the bulk of its rows go by a job, a few at a time."""

from django.db import transaction

from readsense_site.courses import changes
from readsense_site.courses.members import forget_if_unknown
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.jobs import outbox
from readsense_site.people.models import Identity, Person

# Keeps each transaction short, since on SQLite ingest waits for it.
STUDENTS_PER_JOB = 25


@transaction.atomic
def delete_course(course: Course) -> None:
    """The bulk moves to a nameless course with no member, link or site, so that no way leads to it."""
    Course.objects.select_for_update().filter(pk=course.pk).exists()  # Nobody joins meanwhile
    remains = Course.objects.create()
    course.enrolments.update(course=remains, role=Role.DELETED, shares_activity=None, shares_gaze=None)
    for rows in (course.pages, course.topics, course.sections):
        rows.update(course=remains)
    known_only_here = Person.objects.filter(enrolments__course=remains, user__email=None)
    known_only_here.exclude(pk__in=Enrolment.objects.values("person")).update(name="")
    Identity.objects.filter(issuer=f"course:{course.key}").delete()
    Course.objects.filter(pk=course.pk).delete()
    outbox.enqueue(changes.DELETE_REMAINS, [remains.pk])


@transaction.atomic
def delete_remains(course_id: int) -> None:
    members = Enrolment._base_manager.filter(course=course_id, role=Role.DELETED)
    if person_ids := list(members.values_list("person", flat=True)[:STUDENTS_PER_JOB]):
        members.filter(person__in=person_ids).delete()
        forget_if_unknown(person_ids)
        outbox.enqueue(changes.DELETE_REMAINS, [course_id])
    else:
        Course.objects.filter(pk=course_id, title="", enrolments=None).delete()
