"""Which student of the course each row of a file is. A name may raise a question, but never answers one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from analytics.formats.lms.gradebook import Student
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.people.models import Identity
from readsense_site.rosters import identities
from readsense_site.rosters.identities import LABELS, Id
from readsense_site.web.listing import folded

STABLE_KINDS = ("lms", "sis")
MAX_CANDIDATES = 10


class Verdict(StrEnum):
    MATCHED = "matched"
    NEW = "new"
    UNCLEAR = "unclear"


@dataclass
class Match:
    number: int
    row: Student
    ids: set[Id]  # Without those that other rows have too
    verdict: Verdict = Verdict.NEW
    candidates: list[Enrolment] = field(default_factory=list)
    note: str = ""
    is_ticked: bool = True
    is_namesake: bool = False  # One student fits, and nothing speaks against them

    def ask(self, note: str, candidates: Sequence[Enrolment] = ()) -> None:
        self.verdict, self.note, self.candidates = Verdict.UNCLEAR, note, list(candidates[:MAX_CANDIDATES])


def name_key(name: str) -> str:
    """The same for "Ito, Zoë" and "Zoe Ito"."""
    return " ".join(sorted(re.findall(r"\w+", folded(name))))


class Members:
    """Everyone in a course, by what a row might know of them."""

    def __init__(self, course: Course) -> None:
        everyone = course.enrolments.exclude(role=Role.ANONYMOUS).select_related(
            "person__user", "roster_entry"
        )
        everyone = everyone.defer("roster_entry__scores").order_by("pk")
        self.students = {each.person_id: each for each in everyone if not each.is_staff}
        self.staff_addresses = {account_address(each) for each in everyone if each.is_staff} - {""}
        self.by_id: dict[Id, Enrolment] = {}
        self.ids: dict[int, set[Id]] = defaultdict(set)
        self.by_hint: dict[str, list[Enrolment]] = defaultdict(list)
        known = identities.in_course(course.pk) | Identity.objects.filter(issuer=f"course:{course.key}")
        for person_id, issuer, subject in known.values_list("person", "issuer", "subject"):
            if student := self.students.get(person_id):
                self.by_hint[identities.comparable(subject)].append(student)
                if issuer.startswith(identities.issuer(course.pk)):
                    self.by_id[issuer.rpartition(":")[2], subject] = student
                    self.ids[student.pk].add((issuer.rpartition(":")[2], subject))
        for student in self.students.values():
            self.by_hint[name_key(student.person.name)].append(student)
            if (address := account_address(student)) and not hasattr(student, "roster_entry"):
                self.by_id.setdefault(("email", address), student)

    def differing_kind(self, student: Enrolment, ids: set[Id]) -> str | None:
        """A kind of id that never changes, in which the row and the student differ."""
        known = self.ids[student.pk]
        kinds = {kind for kind, _ in ids - known} & {kind for kind, _ in known}
        return next((kind for kind in STABLE_KINDS if kind in kinds), None)


def account_address(member: Enrolment) -> str:
    return (member.person.user.email or "") if hasattr(member.person, "user") else ""


def match_rows(members: Members, rows: Sequence[Student]) -> list[Match]:
    matches = [Match(number, row, identities.ids_of(row)) for number, row in enumerate(rows)]
    uses = Counter(each for match in matches for each in match.ids)
    for match in matches:
        shared = sorted(each for each in match.ids if uses[each] > 1)
        match.ids -= set(shared)
        _match_by_id(members, match)
        if shared and not match.ids:
            holders = [members.by_id[each] for each in shared if each in members.by_id]
            match.ask(f"Another row has the same {LABELS[shared[0][0]]}.", list(dict.fromkeys(holders)))
        elif shared:
            match.note = match.note or f"Another row has the same {LABELS[shared[0][0]]}, so it is not used."
    taken = Counter(match.candidates[0].pk for match in matches if match.verdict == Verdict.MATCHED)
    for match in matches:
        if match.verdict == Verdict.MATCHED and taken[match.candidates[0].pk] > 1:
            match.ask("Another row points to the same student.", match.candidates)
        elif match.verdict == Verdict.NEW:
            _look_for_doubles(members, match, taken)
        if match.verdict == Verdict.NEW and (reason := _reason_to_leave_out(members, match.row)):
            match.is_ticked, match.note = False, reason
    suggested = Counter(student.pk for match in matches for student in match.candidates)
    for match in matches:
        match.is_namesake = match.is_namesake and suggested[match.candidates[0].pk] == 1
    return matches


def _match_by_id(members: Members, match: Match) -> None:
    found = list(dict.fromkeys(members.by_id[each] for each in sorted(match.ids) if each in members.by_id))
    if len(found) > 1:
        match.ask("Its ids belong to different students.", found)
    elif found and (kind := members.differing_kind(found[0], match.ids)):
        match.ask(f"One id fits, but the {LABELS[kind]} differs.", found)
    elif found:
        match.verdict, match.candidates = Verdict.MATCHED, found
        if not hasattr(found[0], "roster_entry"):
            match.note = f"Joined by link as {found[0]}. Sees scores after using their code or link."
        elif match.row.name and name_key(match.row.name) != name_key(found[0].person.name):
            match.note = f"Here as {found[0]}."


def _look_for_doubles(members: Members, match: Match, taken: Counter[int]) -> None:
    hints = filter(None, [name_key(match.row.name), *(value for _, value in sorted(match.ids))])
    alike = dict.fromkeys(each for hint in hints for each in members.by_hint.get(hint, [])[:100])
    free = [each for each in alike if each.pk not in taken and not members.differing_kind(each, match.ids)]
    if free:
        match.is_namesake = len(free) == 1
        who = free[0] if match.is_namesake else "one of several students"
        match.ask(f"No id matches, but this may be {who}.", free)
    elif not match.ids:
        match.note = "No id or address, so later files cannot be matched without you."


def _reason_to_leave_out(members: Members, row: Student) -> str:
    if identities.address_of(row) in members.staff_addresses:
        return "A member of this course's staff has this address."
    if row.staff_role:
        return f"The file gives the role {row.staff_role}."
    return "" if row.active else "The file marks them as inactive."
