"""Imported scores, as pages, CSV files and the API show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analytics.formats.lms.gradebook import Score
from readsense_site.courses.groups import Group
from readsense_site.courses.models import Enrolment
from readsense_site.rosters.models import Entry, Item


@dataclass
class ScoreRow:
    """`points` is null, never zero, without a grade. `mark` may then say "excused", "unavailable" or
    "pending", or hold a grade in words. Each attempt at a quiz has its own rows, numbered from 1."""

    student_id: int
    student: str
    item_id: int
    quiz: str
    item: str
    attempt: int
    points: float | None
    max_points: float | None
    mark: str


def visible_entry(student: Enrolment, viewer: Enrolment) -> Entry | None:
    """An address proves nothing, so an account sees its entry only after showing the code or link."""
    entries = Entry.objects.filter(enrolment=student)
    return (entries if viewer.is_staff else entries.filter(awaits_proof=False)).first()


def student_scores(student: Enrolment, viewer: Enrolment) -> list[ScoreRow]:
    entry = visible_entry(student, viewer)
    items = Item.objects.filter(course=student.course_id)
    return _rows([entry], list(items if viewer.is_staff else items.filter(is_shown=True))) if entry else []


def class_scores(group: Group) -> list[ScoreRow]:
    return _rows(entries_of(group), list(group.course.score_items.all()))


def entries_of(group: Group) -> Iterable[Entry]:
    return Entry.objects.filter(enrolment__in=group.students).order_by("name", "pk")


def _rows(entries: Iterable[Entry], items: Sequence[Item]) -> list[ScoreRow]:
    return [
        ScoreRow(
            entry.enrolment_id,
            entry.name,
            item.pk,
            item.quiz,
            item.title,
            attempt,
            None if isinstance(score, str) else score,
            item.max_points,
            score if isinstance(score, str) else "",
        )
        for entry in entries
        for item in items
        for attempt, score in enumerate(entry.scores.get(str(item.pk), ()), 1)
    ]


def score_table(group: Group) -> tuple[list[str], list[list[object]]]:
    """A row for each student and a column for each item, with the last attempt that has a score."""
    items = list(group.course.score_items.all())
    kinds = {"sis": "Student ID", "lms": "LMS id", "login": "Username", "email": "Email"}
    titles = [f"{item} (out of {item.max_points:g})" if item.max_points else str(item) for item in items]
    rows: list[list[object]] = [
        [
            entry.name,
            *map(entry.ids.get, kinds),
            *(_last(entry.scores.get(str(item.pk), ())) for item in items),
        ]
        for entry in entries_of(group)
    ]
    return ["Name", *kinds.values(), *titles], rows


def _last(attempts: Sequence[Score]) -> Score:
    return next((score for score in reversed(attempts) if score is not None), None)
