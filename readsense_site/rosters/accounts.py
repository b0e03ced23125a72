"""Which account a roster entry belongs to.

An imported student starts with a course-only account: it has no address or password, and since staff can
get at its code, it is never let out of its course. A student may instead move the entry to a full account.
"""

from contextlib import suppress

from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import F, ManyToOneRel, QuerySet

from analytics.errors import InputError
from readsense_site.courses import changes, members
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Course, Enrolment, Purpose, Role
from readsense_site.people.models import Person, User
from readsense_site.rosters import identities
from readsense_site.rosters.matching import account_address
from readsense_site.rosters.models import Entry


class CourseOnlyError(PermissionDenied):
    """A course-only account tried to join something else."""


def untouched_entries(course: Course) -> QuerySet[Entry]:
    """Nobody has signed in or read as these students, so moving one hands over nothing but its scores."""
    return Entry.objects.filter(
        enrolment__course=course, enrolment__person__user=None, enrolment__shares_activity=None
    ).exclude(enrolment__person__identities__issuer=f"course:{course.key}")


@transaction.atomic
def course_only_user(entry: Entry) -> User:
    """An entry that waited on an account for proof leaves that account, which keeps its own reading."""
    if entry.awaits_proof:
        set_apart(entry)
    person = entry.enrolment.person
    user, _ = User.objects.get_or_create(
        person=person, defaults={"email": None, "password": make_password(None)}
    )
    if user.email or person.enrolments.count() > 1:
        raise CourseOnlyError
    return user


def set_apart(entry: Entry) -> None:
    person = Person.objects.create(name=entry.name)
    move(entry, members.enrol(entry.enrolment.course, person, Role.STUDENT))


@transaction.atomic
def connect(entry: Entry, user: User) -> None:
    """For someone who has shown both the entry's code or link, and the account's password."""
    student = members.enrol(entry.enrolment.course, user.person, Role.STUDENT)
    if student.is_staff:
        raise InputError("You are on this course's staff, so you cannot be one of its students too.")
    for other in Entry.objects.filter(enrolment=student).exclude(pk=entry.pk):
        if not other.awaits_proof:
            raise InputError(f"This account is already on the roster, as {other}.")
        set_apart(other)
    entry.refresh_from_db()  # Joining may have brought it here already
    if entry.enrolment != student:
        move(entry, student)
    Entry.objects.filter(pk=entry.pk).update(awaits_proof=False, code_digest="", unused_code="")


@transaction.atomic
def move(entry: Entry, target: Enrolment) -> None:
    """Gives the entry, with its ids and sections, to a student who has none."""
    source = entry.enrolment
    identities.in_course(source.course_id).filter(person=source.person_id).update(person=target.person_id)
    target.sections.add(*source.sections.all())
    entry.enrolment, entry.awaits_proof = target, bool(account_address(target))
    entry.save(update_fields=["enrolment", "awaits_proof"])
    if not account_address(source):
        _absorb(source, target)
    changes.class_changed(target.course)


def _absorb(source: Enrolment, target: Enrolment) -> None:
    """Two students turn out to be one. Where both have a row, such as an answer, the target's stays."""
    source.visits.update(revision=F("revision") + 1)  # So that the target's summaries are made again
    for relation in Enrolment._meta.related_objects:  # Rows whose related name is "+" are dropped
        if isinstance(relation, ManyToOneRel):
            rows = relation.related_model._default_manager.filter(**{relation.field.name: source})
            for pk in list(rows.values_list("pk", flat=True)):
                with suppress(IntegrityError), transaction.atomic():
                    rows.filter(pk=pk).update(**{relation.field.name: target})
    for purpose in Purpose:
        choices = {getattr(each, f"shares_{purpose}") for each in (source, target)} - {None}
        if choices:
            record_choice(target, purpose, all(choices))
    source.person.identities.filter(issuer=f"course:{source.course.key}").update(person=target.person)
    changes.students_changed([target.pk])
    source.delete()
    Person.objects.filter(pk=source.person_id, enrolments=None).delete()
