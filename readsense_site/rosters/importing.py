"""From an uploaded file to students, sections and scores."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.dispatch import Signal

import analytics.formats
from analytics.errors import InputError
from analytics.formats.lms.gradebook import MAX_BYTES, Gradebook, Student
from readsense_site.courses import changes
from readsense_site.courses.groups import set_sections
from readsense_site.courses.models import TITLE_CHARACTERS, Course, Enrolment, Role
from readsense_site.people.models import NAME_CHARACTERS, Identity, Person
from readsense_site.rosters import identities
from readsense_site.rosters.codes import give_code
from readsense_site.rosters.matching import Match, Members, Verdict, match_rows, name_key
from readsense_site.rosters.models import Entry, Item
from readsense_site.web.sent_files import read_sent_table

MAX_SECTIONS = 500
ROWS_PER_STATEMENT = 500
TAKE, NEW = "take", "new"

rescored = Signal()  # With the `items` in which an import has changed someone's score


@dataclass
class Choices:
    """`rows` holds TAKE for a clear row, and NEW or a student's id for an unclear one. The rest stay out."""

    rows: Mapping[int, str]
    items: Collection[int]
    shown_items: Collection[int]
    quiz: str = ""
    accepts_namesakes: bool = False


@dataclass
class Outcome:
    added: int
    updated: int
    left_out: int
    items: int


def read_gradebook(content: bytes) -> Gradebook:
    gradebook = read_sent_table(analytics.formats.read_gradebook, content, MAX_BYTES)
    if len({name for student in gradebook.students for name in student.groups or ()}) > MAX_SECTIONS:
        raise InputError(f"The file names more than {MAX_SECTIONS} sections or groups. Delete that column.")
    return gradebook


def proposed_quiz_name(file_name: str) -> str:
    """Without what the LMS and the browser add to it."""
    added = r"(?i)( quiz student analysis report| - attempt details|-grades)?( ?\(\d+\))?$"
    return re.sub(added, "", Path(file_name).stem, count=1)[:TITLE_CHARACTERS] or "Quiz"


def item_keys(gradebook: Gradebook, quiz: str) -> list[str]:
    """The LMS's id where there is one, so that renaming doubles nothing. Otherwise the title."""
    keys, uses = [], Counter[str]()
    for item in gradebook.items:
        name = f"{gradebook.format}\n{item.id}" if item.id else f"{quiz}\n\n{item.title}".casefold()
        uses[name] += 1
        keys.append(hashlib.sha256(f"{name}\n{uses[name]}".encode()).hexdigest())
    return keys


@transaction.atomic
def import_gradebook(course: Course, gradebook: Gradebook, choices: Choices) -> Outcome:
    """Students and items that the file lacks stay as they are."""
    Course.objects.select_for_update().get(pk=course.pk)  # Two imports at once would both add a student
    members = Members(course)
    chosen = _chosen(match_rows(members, gradebook.students), choices)
    newcomers = iter(_enrol(course, [match.row for match, student in chosen if student is None]))
    placed = [(match, student or next(newcomers)) for match, student in chosen]
    items = _store_items(course, gradebook, choices)
    _store_entries(course, placed, items)
    _store_identities(course, placed)
    sections = {
        student.pk: [name[:TITLE_CHARACTERS] for name in match.row.groups]
        for match, student in placed
        if match.row.groups is not None
    }
    if sections:
        set_sections(course, sections)
    changes.course_changed(course.pk)
    added = sum(student is None for _, student in chosen)
    return Outcome(added, len(chosen) - added, len(gradebook.students) - len(chosen), len(items))


def _chosen(matches: Sequence[Match], choices: Choices) -> list[tuple[Match, Enrolment | None]]:
    """Each row to import with its student, or None for a new one. No student gets two rows."""
    chosen: dict[object, tuple[Match, Enrolment | None]] = {}
    for match in sorted(matches, key=lambda match: match.verdict == Verdict.UNCLEAR):
        choice, first = choices.rows.get(match.number, ""), next(iter(match.candidates), None)
        options = {TAKE: first}
        if match.verdict == Verdict.UNCLEAR:
            options = {NEW: None, **{str(student.pk): student for student in match.candidates}}
            if match.is_namesake and choices.accepts_namesakes:
                options[""] = first
        if choice in options:
            chosen.setdefault(options[choice] or match.number, (match, options[choice]))
    return list(chosen.values())


def _name(row: Student) -> str:
    return (row.name or row.ids.get("email") or next(iter(row.ids.values())))[:NAME_CHARACTERS]


def _enrol(course: Course, rows: Sequence[Student]) -> list[Enrolment]:
    people = Person.objects.bulk_create(Person(name=_name(row)) for row in rows)
    return Enrolment.objects.bulk_create(
        Enrolment(course=course, person=person, role=Role.STUDENT) for person in people
    )


def _store_items(course: Course, gradebook: Gradebook, choices: Choices) -> dict[int, Item]:
    """By their place in the file."""
    quiz = choices.quiz[:TITLE_CHARACTERS] if gradebook.kind == "quiz_attempts" else ""
    items = {
        place: Item(
            course=course,
            key=key,
            quiz=quiz,
            title=" ".join(item.title.split())[:TITLE_CHARACTERS],
            max_points=item.max,
            is_shown=place in choices.shown_items,
        )
        for place, (item, key) in enumerate(zip(gradebook.items, item_keys(gradebook, quiz), strict=True))
        if place in choices.items
    }
    Item.objects.bulk_create(
        items.values(),
        update_conflicts=True,
        unique_fields=["course", "key"],
        update_fields=["quiz", "title", "max_points", "is_shown"],
    )
    return items


def _store_entries(course: Course, placed: Sequence[tuple[Match, Enrolment]], items: dict[int, Item]) -> None:
    stored = {
        entry.enrolment_id: entry
        for entry in Entry.objects.select_for_update(of=["self"]).filter(enrolment__course=course)
    }
    accounts = set(course.enrolments.filter(person__user__email__isnull=False).values_list("pk", flat=True))
    entries, renamed, changed_items = [], [], set()
    for match, student in placed:
        row, has_account = match.row, student.pk in accounts
        entry = stored.get(student.pk) or give_code(Entry(enrolment=student, awaits_proof=has_account))
        # Canvas writes "Ito, Zoë" in one file and "Zoë Ito" in the next.
        if not entry.name or (row.name and name_key(row.name) != name_key(entry.name)):
            entry.name = _name(row)
            if row.name and not has_account and student.person.name != entry.name:
                student.person.name = entry.name
                renamed.append(student.person)
        entry.ids |= {kind: value[: identities.MAX_ID_CHARACTERS] for kind, value in row.ids.items()}
        address = identities.address_of(row)
        if ("email", address) in match.ids and ("email" in row.ids or "email" not in entry.ids):
            entry.address = address
        attempts = row.attempts or ([row.scores] if row.scores else [])
        scores = {item: [each[place] for each in attempts] for place, item in items.items()}
        changed_items |= {item for item in scores if scores[item] != entry.scores.get(str(item.pk))}
        entry.scores |= {str(item.pk): own for item, own in scores.items()}
        entry.pk = None  # Found by its enrolment, in a statement that is far quicker than bulk_update's
        entries.append(entry)
    Person.objects.bulk_update(renamed, ["name"], batch_size=ROWS_PER_STATEMENT)
    Entry.objects.bulk_create(
        entries,
        batch_size=ROWS_PER_STATEMENT,
        update_conflicts=True,
        unique_fields=["enrolment"],
        update_fields=["name", "ids", "address", "scores"],
    )
    rescored.send(Item, items=changed_items)


def _store_identities(course: Course, placed: Sequence[tuple[Match, Enrolment]]) -> None:
    """An id that another student holds goes to the one whom staff chose, so the question is asked once."""
    Identity.objects.bulk_create(
        [
            Identity(person_id=student.person_id, issuer=identities.issuer(course.pk, kind), subject=value)
            for match, student in placed
            for kind, value in match.ids
        ],
        batch_size=ROWS_PER_STATEMENT,
        update_conflicts=True,
        unique_fields=["issuer", "subject"],
        update_fields=["person"],
    )
