"""Erasing a person, in one transaction."""

import time
from dataclasses import dataclass

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import Count, Q

from analytics.errors import InputError
from readsense_site.courses import members, removals
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.lab import participants
from readsense_site.lab.models import Participant, Study
from readsense_site.lab.studies import touch
from readsense_site.people.models import Identity, Person, User, erasing
from readsense_site.privacy import inventory, notices
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.visits import delete_visits
from readsense_site.profiles.models import Link
from readsense_site.rosters.accounts import set_apart

ATTEMPTS = 6


@dataclass(frozen=True)
class Duties:
    """What would be left with nobody to run it."""

    courses: list[Course]
    studies: list[Study]
    is_last_administrator: bool

    def __bool__(self) -> bool:
        return bool(self.courses or self.studies or self.is_last_administrator)


def duties_of(person: Person) -> Duties:
    taught = Course.objects.filter(pk__in=person.enrolments.filter(role=Role.STAFF).values("course"))
    staffed = taught.annotate(staff=Count("enrolments", filter=Q(enrolments__role=Role.STAFF)))
    studies = Study.objects.filter(pk__in=person.studies.values("pk")).annotate(size=Count("members"))
    administrators = User.objects.filter(is_administrator=True, is_active=True).values_list(
        "person", flat=True
    )
    return Duties(
        list(staffed.filter(staff=1)), list(studies.filter(size=1)), list(administrators) == [person.pk]
    )


def erase(person_id: int, administrator: Person | None = None) -> Duties:
    """Gives the duties for which the account was kept. An administrator takes those over, so it never is."""
    for attempt in range(1, ATTEMPTS):
        try:
            return _erase(person_id, administrator)
        except (IntegrityError, OperationalError):  # On PostgreSQL, a job or a socket wrote meanwhile
            time.sleep(0.05 * attempt)
    return _erase(person_id, administrator)


@transaction.atomic
def _erase(person_id: int, administrator: Person | None) -> Duties:
    person = Person.objects.select_for_update().filter(pk=person_id).first()
    if person is None:
        return Duties([], [], False)
    if person == administrator:
        raise InputError("Erase your own data from your account page.")
    subject = Subject(person, by_administrator=administrator is not None)
    _take_locks(subject)
    if administrator:
        _hand_over(duties_of(person), administrator)
    else:
        for entry in subject.unproven_entries:
            set_apart(entry)
    duties = duties_of(person)
    if not duties:
        erasing.send(Person, person=person)
    leaving = [each for each in subject.enrolments if each.course not in duties.courses]
    for model, table in [] if duties else inventory.personal():
        if not (table.goes_with or table.is_erased_by_cascade(model)):
            table.rows(model, subject).delete()
    _erase_in_labs(subject, leaving)
    for enrolment in leaving:
        delete_visits(enrolment.course, enrolment.visits.all())
        Identity.objects.filter(person=person, issuer=f"course:{enrolment.course.key}").delete()
    for enrolment in leaving:
        members.remove(enrolment)
    if not duties:
        Person.objects.filter(pk=person_id).delete()
    return duties


def _take_locks(subject: Subject) -> None:
    """In the order that other writers take them."""
    linked = Link.objects.filter(enrolment__in=subject.enrolments).values_list(
        "participant__study", flat=True
    )
    for study_id in sorted({*linked, *subject.person.studies.values_list("pk", flat=True)}):
        touch(study_id)
    for course_id in sorted(each.course_id for each in subject.enrolments):
        removals.hold_off_summaries(course_id)
    # Until the end, no job can commit a new row about them, such as a model that learnt from them.
    list(subject.person.enrolments.select_for_update())
    list(Participant.objects.filter(pk__in=[each.pk for each in subject.participants]).select_for_update())


def _hand_over(duties: Duties, administrator: Person) -> None:
    """Other people's data must not be deleted, or be left where nobody can manage it."""
    for course in duties.courses:
        members.accept_invitation(course.invitations.create(), administrator)
    for study in duties.studies:
        study.members.add(administrator)


def _erase_in_labs(subject: Subject, leaving: list[Enrolment]) -> None:
    for participant in subject.participants:
        study, code = participant.study, participant.code
        notices.tell_researchers(study, code, participants.erase(participant))
    # Whoever asked may not be the student, so the researchers decide about these recordings.
    for link in Link.objects.filter(enrolment__in=leaving).select_related("participant__study"):
        notices.tell_researchers(link.participant.study, link.participant.code, None)
