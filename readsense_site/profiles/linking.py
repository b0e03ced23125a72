"""Matching participant codes to students, by id or address and never by name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction

from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.lab.codes import Codes
from readsense_site.lab.models import Participant
from readsense_site.lab.studies import touch
from readsense_site.people.models import Identity
from readsense_site.profiles.models import Admission, Link
from readsense_site.profiles.sharing import links_of
from readsense_site.rosters import identities
from readsense_site.rosters.matching import account_address
from readsense_site.rosters.models import Entry

Pair = tuple[int, int]  # The ids of a participant and of an enrolment


@dataclass
class Proposal:
    code: str
    ids: Sequence[str]
    participant: Participant | None = None
    student: Enrolment | None = None
    problem: str = ""

    @property
    def pair(self) -> Pair | None:
        if self.participant and self.student and not self.problem:
            return self.participant.pk, self.student.pk
        return None

    @property
    def awaits_account(self) -> bool:
        """Whether the request must wait, as `sharing.links_of` has it."""
        student = self.student
        if student is None or student.person.is_simulated:
            return False
        entry = getattr(student, "roster_entry", None)
        return not account_address(student) or bool(entry and entry.awaits_proof)

    @property
    def is_unverified(self) -> bool:
        """Whether the match rests on an address that someone typed when they signed up."""
        student = self.student
        if student is None or hasattr(student, "roster_entry"):
            return False
        return account_address(student) in map(identities.comparable, self.ids)


def students_by_id(course: Course) -> dict[str, set[Enrolment]]:
    """By roster ids, the id that the course's site signs, and the address of anyone not on the roster."""
    students = course.enrolments.filter(role=Role.STUDENT).select_related("person__user", "roster_entry")
    by_person = {student.person_id: student for student in students.defer("roster_entry__scores")}
    known = identities.in_course(course.pk) | Identity.objects.filter(issuer=f"course:{course.key}")
    found = defaultdict(set)
    for person_id, subject in known.values_list("person", "subject"):
        if person_id in by_person:
            found[identities.comparable(subject)].add(by_person[person_id])
    for student in by_person.values():
        if (address := account_address(student)) and not hasattr(student, "roster_entry"):
            found[identities.comparable(address)].add(student)
    return found


def propose(admission: Admission, rows: Iterable[tuple[str, Sequence[str]]]) -> list[Proposal]:
    """Each row is a participant's code and some ids of a student. Nothing is stored."""
    students, codes = students_by_id(admission.course), Codes(admission.study.participants.all())
    proposals = []
    for code, ids in dict.fromkeys((code, tuple(ids)) for code, ids in rows):
        named = {student for each in ids for student in students.get(identities.comparable(each), ())}
        proposals.append(_propose(code, ids, codes.meant_by(code), named))
    _mark_conflicts(proposals, set(admission.links.values_list("participant", "enrolment")))
    return proposals


def _propose(
    code: str, ids: Sequence[str], participants: Sequence[Participant], students: Collection[Enrolment]
) -> Proposal:
    if len(participants) != 1:
        problem = (
            "Several participants have such a code." if participants else "No participant has this code."
        )
    elif not ids:
        problem = "The row has no id or address. Names are never matched."
    elif len(students) != 1:
        problem = (
            "This fits several students." if students else "No student of the course has this id or address."
        )
    else:
        return Proposal(code, ids, participants[0], next(iter(students)))
    return Proposal(code, ids, problem=problem)


def _mark_conflicts(proposals: Sequence[Proposal], linked: set[Pair]) -> None:
    matched = [(proposal, pair) for proposal in proposals if (pair := proposal.pair)]
    pairs = {pair for _, pair in matched}
    participant_uses, student_uses = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    linked_participants, linked_students = ({pair[side] for pair in linked} for side in (0, 1))
    seen = set()
    for proposal, pair in matched:
        if pair in linked:
            proposal.problem = "Already linked."
        elif pair[0] in linked_participants:
            proposal.problem = "This code is linked to another student. Unlink it first."
        elif pair[1] in linked_students:
            proposal.problem = "This student is linked to another code. Unlink it first."
        elif participant_uses[pair[0]] > 1:
            proposal.problem = "Another row gives this code to another student."
        elif student_uses[pair[1]] > 1:
            proposal.problem = "Another row gives this student another code."
        elif pair in seen:
            proposal.problem = "An earlier row says the same."
        seen.add(pair)


@transaction.atomic
def link(admission: Admission, pairs: Iterable[Pair]) -> int:
    """How many were made. A pair is left out if either side has gone, or been linked, since its preview."""
    touch(admission.study_id)
    participants = set(admission.study.participants.values_list("pk", flat=True))
    students = set(admission.course.enrolments.filter(role=Role.STUDENT).values_list("pk", flat=True))
    entries = dict(Entry.objects.filter(enrolment__course=admission.course).values_list("enrolment", "pk"))
    before = list(admission.links.values_list("pk", flat=True))
    links = (
        Link(admission=admission, participant_id=who, enrolment_id=whom, roster_entry_id=entries.get(whom))
        for who, whom in pairs
        if who in participants and whom in students
    )
    Link.objects.bulk_create(links, ignore_conflicts=True)
    made = admission.links.filter(pk__gt=max(before, default=0))
    # A line of the roster may later move to an account by its code, which staff have too.
    made.filter(pk__in=links_of(students).values("pk")).update(is_confirmed=True)
    return made.count()
