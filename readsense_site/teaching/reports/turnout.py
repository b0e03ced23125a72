"""Did they read it?"""

from dataclasses import dataclass

from readsense_site.results.classes import FINISHED_PROGRESS
from readsense_site.teaching.reports.evidence import Evidence, Student


@dataclass
class TurnoutRow:
    """The reading's figures are null, never zero, where there is no data."""

    student_id: int
    student: str
    reached_end: bool | None
    progress: float | None
    reading_s: float | None
    first_version: int | None
    rating: int | None
    answered: int
    right: int | None


@dataclass
class Turnout:
    """`opened` and `no_data` add up to `students`. Students answer whether or not they are recorded."""

    students: int
    opened: int
    reached_end: int
    no_data: int
    rated: int
    questions: int
    answered: int
    answered_with_no_data: int
    rows: list[TurnoutRow]


def turnout(evidence: Evidence) -> Turnout:
    rows = [turnout_row(student) for student in evidence.students]
    unrecorded = [row for row in rows if row.progress is None]
    return Turnout(
        students=len(rows),
        opened=len(rows) - len(unrecorded),
        reached_end=sum(bool(row.reached_end) for row in rows),
        no_data=len(unrecorded),
        rated=sum(row.rating is not None for row in rows),
        questions=len(evidence.questions),
        answered=sum(row.answered > 0 for row in rows),
        answered_with_no_data=sum(row.answered > 0 for row in unrecorded),
        rows=rows,
    )


def turnout_row(student: Student) -> TurnoutRow:
    facts, reading = student.facts, student.facts.reading
    return TurnoutRow(
        student.id,
        student.name,
        reading.progress >= FINISHED_PROGRESS if reading else None,
        reading.progress if reading else None,
        reading.reading_s if reading else None,
        reading.first.version if reading and reading.first else None,
        facts.rating,
        len(facts.answers),
        len(facts.answers) - facts.wrong if facts.answers else None,
    )
