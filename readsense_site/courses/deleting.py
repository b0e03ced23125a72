"""Deleting a course or a page. It is gone for everyone at once; the bulk of its rows go by a job."""

from django.db import transaction
from django.db.models import CharField
from django.db.models.functions import Cast
from django.dispatch import Signal

from readsense_site.courses import changes
from readsense_site.courses.members import forget_if_unknown
from readsense_site.courses.models import Course, Enrolment, Page, Role
from readsense_site.courses.pages import delete_pages
from readsense_site.jobs import outbox
from readsense_site.people.models import Identity, Person

# Keeps each transaction short, since on SQLite ingest waits for it.
STUDENTS_PER_JOB = 25
VISITS_PER_JOB = 500

# Sent with `course` and `remains`, to the apps that have bulk of their own to move.
leaving_remains = Signal()
# Sent with `page`, while it still has its visits.
deleting_page = Signal()


def new_remains() -> Course:
    """A nameless course that no way leads to. A job deletes it, with all that the transaction puts there."""
    remains = Course.objects.create()
    outbox.enqueue(changes.DELETE_REMAINS, [remains.pk])
    return remains


@transaction.atomic
def delete_course(course: Course) -> None:
    Course.objects.select_for_update().filter(pk=course.pk).exists()  # Nobody joins meanwhile
    remains = new_remains()
    course.enrolments.update(course=remains, role=Role.DELETED, shares_activity=None, shares_gaze=None)
    for rows in (course.pages, course.topics, course.sections):
        rows.update(course=remains)
    leaving_remains.send(Course, course=course, remains=remains)
    known_only_here = Person.objects.filter(enrolments__course=remains, user__email=None)
    known_only_here.exclude(pk__in=Enrolment.objects.values("person")).update(name="")
    Identity.objects.filter(issuer=f"course:{course.key}").delete()
    Course.objects.filter(pk=course.pk).delete()


@transaction.atomic
def delete_page(page: Page) -> None:
    """Its visits, which are the bulk, pass to a nameless reader of a nameless course."""
    changes.students_changed(page.visits.values_list("enrolment", flat=True).distinct())
    deleting_page.send(Page, page=page)
    remains = new_remains()
    nobody = Enrolment.objects.create(course=remains, person=Person.objects.create(), role=Role.DELETED)
    page.visits.update(enrolment=nobody, page=remains.pages.create(), browser_id=Cast("pk", CharField()))
    delete_pages(page.course, Page.objects.filter(pk=page.pk))
    changes.course_changed(page.course_id)


@transaction.atomic
def delete_remains(course_id: int) -> None:
    members = Enrolment._base_manager.filter(course=course_id, role=Role.DELETED)
    due = list(members[:STUDENTS_PER_JOB])
    if not due:
        Course.objects.filter(pk=course_id, title="", enrolments=None).delete()
        return
    visits = due[0].visits
    if visits.count() > VISITS_PER_JOB:
        visits.filter(pk__in=list(visits.values_list("pk", flat=True)[:VISITS_PER_JOB])).delete()
    else:
        person_ids = [member.person_id for member in due]
        members.filter(person__in=person_ids).delete()
        forget_if_unknown(person_ids)
    outbox.enqueue(changes.DELETE_REMAINS, [course_id])
