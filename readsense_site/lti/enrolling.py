"""Makes a person's place in a course follow their role in the LMS. Launches and syncs both come here."""

from datetime import datetime
from enum import StrEnum

from django.db import transaction

from readsense_site.courses import changes, members
from readsense_site.courses.groups import set_sections
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.lti.messages import Participant
from readsense_site.lti.models import Launch, Member
from readsense_site.lti.roster import Roster, has_own_sign_in
from readsense_site.people.models import User
from readsense_site.rosters.models import Entry


class Earlier(StrEnum):
    """What to do about a place that the student has under an account of their own."""

    ASK = "ask"
    TAKE = "take"  # They have just signed in to that account
    LEAVE = "leave"


class EarlierPlaceError(Exception):
    def __init__(self, place: Enrolment) -> None:
        self.place = place


def lock(course: Course) -> None:
    """Launches, syncs and roster imports take turns, or two of them could both add one student."""
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)


def admit(
    roster: Roster, user: User, participant: Participant, at: datetime, earlier: Earlier = Earlier.ASK
) -> Enrolment:
    """Call it with the course locked."""
    course, role = roster.course, participant.role or Role.STUDENT
    enrolment = course.enrolments.filter(person=user.person_id).first()
    found = roster.find(participant, user) if role == Role.STUDENT else None
    if found and found != enrolment and has_own_sign_in(found):
        if enrolment:
            found = None
        elif earlier == Earlier.ASK:
            raise EarlierPlaceError(found)
    if enrolment is None and found and (earlier == Earlier.TAKE or not has_own_sign_in(found)):
        roster.hand_over(found, user)
        enrolment = found
        changes.course_changed(course.pk)
    enrolment = enrolment or members.enrol(course, user.person, role)
    change_role(enrolment, role)
    if role == Role.STUDENT:
        roster.list_student(enrolment, participant, found)
    member = Member.objects.filter(enrolment=enrolment).first() or Member(enrolment=enrolment)
    if (sections := new_sections(member, participant)) is not None:
        imported = set(enrolment.sections.values_list("name", flat=True)) - set(member.sections)
        set_sections(course, {enrolment.pk: imported.union(sections)})
        member.sections = sections
    member.confirmed_at, member.has_left = at, False
    member.save()
    return enrolment


def new_sections(member: Member, participant: Participant) -> list[str] | None:
    """None if they are as before, or the LMS does not say."""
    sections = participant.sections if participant.role == Role.STUDENT else []
    return None if sections == member.sections else sections


def change_role(enrolment: Enrolment, role: Role) -> None:
    if enrolment.role == role:
        return
    if enrolment.is_staff:  # They have seen the links
        enrolment.course.invitations.all().delete()
    else:  # Such as an instructor who has tried Moodle's student role
        Entry.objects.filter(enrolment=enrolment, scores={}).delete()
    enrolment.role, enrolment.shares_activity, enrolment.shares_gaze = role, None, None
    enrolment.save()
    changes.class_changed(enrolment.course)


@transaction.atomic
def let_go(member: Member) -> None:
    """Staff lose their rights at once. Anything recorded about a student stays until staff delete it."""
    enrolment = member.enrolment
    end_launches(enrolment)
    if has_records(enrolment):
        change_role(enrolment, Role.STUDENT)
        Member.objects.filter(pk=member.pk).update(has_left=True)
    else:
        members.remove(enrolment)


def end_launches(enrolment: Enrolment) -> None:
    """One that was left open would give its role back."""
    Launch.objects.filter(user__person=enrolment.person_id).delete()


def has_records(enrolment: Enrolment) -> bool:
    entry = getattr(enrolment, "roster_entry", None)
    kinds = ("visits", "answers", "ratings", "imported_rows", "lab_links")
    return bool(entry and entry.scores) or any(getattr(enrolment, kind).exists() for kind in kinds)
