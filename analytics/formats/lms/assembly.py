"""Puts rows together as students. Rows are one student only if their ids agree, never by name."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from analytics.formats.lms.gradebook import Gradebook, Item, Score, Student, check_size
from analytics.formats.lms.people import People
from analytics.formats.table import column_key


@dataclass
class Answer:
    """One question in one attempt."""

    row: int
    attempt: Any  # Sorts oldest first, and tells one student's attempts apart
    question: Hashable
    item: Item
    score: Score


def gradebook(lms: str, people: People, columns: Sequence[tuple[Item, list[Score]]]) -> Gradebook:
    """A roster, if there are no columns of scores."""
    for row, student in enumerate(people.students):
        student.scores = [scores[row] for _, scores in columns]
    students = _distinct(_owners(people.students))
    check_size(len(students), len(columns))
    items = [item for item, _ in columns]
    return Gradebook("gradebook" if items else "roster", lms, items, students, people.skipped_rows)


def quiz_report(lms: str, people: People, answers: Iterable[Answer]) -> Gradebook:
    owners = _owners(people.students)
    items: dict[Hashable, Item] = {}
    attempts: dict[int, dict[Any, dict[Hashable, Score]]] = {id(student): {} for student in owners}
    for answer in answers:
        items.setdefault(answer.question, answer.item)
        scores = attempts[id(owners[answer.row])].setdefault(answer.attempt, {})
        if scores.get(answer.question) is None:
            scores[answer.question] = answer.score
    students = _distinct(owners)
    check_size(len(students), len(items), sum(map(len, attempts.values())))
    for student in students:
        own = attempts[id(student)]
        student.attempts = [[own[attempt].get(question) for question in items] for attempt in sorted(own)]
    return Gradebook("quiz_attempts", lms, list(items.values()), students, people.skipped_rows)


def _owners(rows: Sequence[Student]) -> list[Student]:
    """For each row, the first that has the same ids and scores. It gains the later rows' groups."""
    firsts: dict[Hashable, Student] = {}
    owners = []
    for number, row in enumerate(rows):
        name = column_key(row.name)  # However it is spelled
        first = firsts.setdefault((name, *row.ids.items(), *row.scores) if row.ids else number, row)
        if first is not row and first.groups is not None:
            first.groups += [name for name in row.groups or () if name not in first.groups]
        owners.append(first)
    return owners


def _distinct(students: Iterable[Student]) -> list[Student]:
    return list({id(student): student for student in students}.values())


def named_columns(people: People) -> list[tuple[str, str]]:
    """Each column's name as written, which may repeat, with its own name in the table."""
    return list(zip(people.table.header, people.table.columns, strict=True))
