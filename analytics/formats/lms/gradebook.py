"""What every roster, gradebook and quiz report is read into."""

from dataclasses import dataclass, field
from typing import Any, Literal

from analytics.errors import InputError

Kind = Literal["roster", "gradebook", "quiz_attempts"]
# Points, None for no grade, a mark below, or a grade in words such as "B+".
Score = float | str | None

EXCUSED, UNAVAILABLE, PENDING = "excused", "unavailable", "pending"

MAX_BYTES = 20 * 2**20
MAX_STUDENTS = 5_000
MAX_ITEMS = 1_000
MAX_SCORES = 2_000_000


class NoPeopleError(InputError):
    """The table is about something else."""


@dataclass
class Item:
    """An assignment, or one question of a quiz."""

    title: str
    max: float | None = None
    id: str | None = None
    is_unposted: bool = False  # The LMS may still be hiding its scores from students


@dataclass
class Student:
    """`ids` may hold "lms", "sis", "login" and "email". Each list of scores runs over the items."""

    name: str
    ids: dict[str, str]
    groups: list[str] | None = None  # None if the file has no column for them
    active: bool = True
    staff_role: str = ""
    scores: list[Score] = field(default_factory=list)
    attempts: list[list[Score]] = field(default_factory=list)  # Oldest first


@dataclass
class Gradebook:
    kind: Kind
    lms: str  # Empty for a table from elsewhere
    items: list[Item]
    students: list[Student]
    skipped_rows: list[str]

    def __post_init__(self) -> None:
        if not self.students:
            raise InputError("The file has column names but no students.")

    @property
    def format(self) -> str:
        what = "quiz report" if self.kind == "quiz_attempts" else self.kind
        return f"{self.lms.title()} {what}".strip()

    def describe(self) -> dict[str, Any]:
        listed = {"roster": "groups", "gradebook": "scores", "quiz_attempts": "attempts"}[self.kind]
        return {
            "kind": self.kind,
            "format": self.format,
            "items": [{"title": item.title, "max": item.max, "id": item.id} for item in self.items],
            "students": [
                {"name": student.name, "ids": student.ids, listed: getattr(student, listed) or []}
                | ({} if student.active else {"active": False})
                for student in self.students
            ],
            "sections": sorted({name for student in self.students for name in student.groups or ()}),
            "skipped_rows": self.skipped_rows,
        }


def check_size(students: int, items: int, attempts: int = 0) -> None:
    if students > MAX_STUDENTS or items > MAX_ITEMS or max(students, attempts) * items > MAX_SCORES:
        raise InputError(
            f"The file has more than {MAX_STUDENTS:,} students, {MAX_ITEMS:,} items or {MAX_SCORES:,} "
            "scores. Export it in parts."
        )
