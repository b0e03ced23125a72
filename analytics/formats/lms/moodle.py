"""Moodle: the grade export, the participants list and a quiz's grades report."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from analytics.formats.lms.assembly import Answer, gradebook, named_columns, quiz_report
from analytics.formats.lms.gradebook import Gradebook, Item
from analytics.formats.lms.people import People, read_people
from analytics.formats.lms.scores import NUMBER, maximum, read_scores
from analytics.formats.table import Table, column_key

# The ways to show one grade, the most exact first.
_DISPLAYS = (
    "real|punkte|brut|reale|echt",
    "percentage|prozentsatz|pourcentage|porcentaje|porcentagem|percentagem|percentuale",
    "letter|buchstabe|lettre|letra|lettera",
)
_GRADE = re.compile(rf"(?is)(.*\S) \((?:{'|'.join(f'({names})' for names in _DISPLAYS)})\)")
_PERCENTAGE = 3  # Its group in _GRADE
# An activity's name starts with its type and a colon; a category's total has none.
_TOTAL = re.compile(r"(?i)(?!\w+: ?\S)(.* (total|gesamt)|(totale?|totaal|summe) .*)|cursustotaal")
_QUESTION = re.compile(rf"(?i)([^\W\d]{{1,2}}\.? ?\d+) ?/ ?({NUMBER})")
_QUIZ_GRADE = re.compile(rf"([^\W\d]+)/({NUMBER})")
_STATES = ("State", "Status", "Estado", "État", "Statut", "Stato")
_STARTS = ("Started on", "Started", "Begonnen am", "Begonnen", "Comenzado el", "Commencé le", "Iniciado em")
_DATE_FORMATS = [
    f"{day} {time}"
    for day in ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%A %d %B %Y", "%A %B %d %Y", "%Y-%m-%d", "%d.%m.%Y")
    for time in ("%I:%M %p", "%H:%M", "%H:%M:%S")
]


def recognises(table: Table) -> bool:
    is_participants = {"firstname", "emailaddress", "groups"} <= set(map(column_key, table.header))
    has_grades = any(found and found[2] for found in map(_GRADE.fullmatch, table.header))
    is_export = table.find("Email address", "E-Mail-Adresse", "Last downloaded from this course") and any(
        map(_GRADE.fullmatch, table.header)
    )
    return bool(has_grades or is_export or _is_quiz(table) or (is_participants and len(table.header) <= 5))


def _is_quiz(table: Table) -> bool:
    return bool(table.find(*_STATES, *_STARTS)) and any(map(_QUIZ_GRADE.fullmatch, table.header))


def read(table: Table) -> Gradebook:
    people = read_people(table, "moodle")
    if _is_quiz(table):
        return quiz_report("moodle", people, _answers(people))
    displays: dict[tuple[str, int], dict[int, str]] = {}
    uses: Counter[str] = Counter()
    for written, column in named_columns(people):
        if (found := _GRADE.fullmatch(written)) and not _TOTAL.fullmatch(found[1]):
            uses[written] += 1  # Two activities may share a name
            displays.setdefault((found[1], uses[written]), {})[found.lastindex or 0] = column
    columns = [
        (
            Item(title, 100.0 if min(shown) == _PERCENTAGE else None),
            read_scores(people.table, shown[min(shown)]),
        )
        for (title, _), shown in displays.items()
    ]
    return gradebook("moodle", people, columns)


def _answers(people: People) -> Iterator[Answer]:
    """A report without marks for each question has the quiz's grade as its one item."""
    table, columns = people.table, named_columns(people)
    pattern = _QUESTION if any(map(_QUESTION.fullmatch, table.header)) else _QUIZ_GRADE
    starts = [_time(cell) for cell in table.optional_text(*_STARTS)]
    has_attempt = (table.optional_text(*_STATES) != "-").to_list()
    if any(start is None for start, counts in zip(starts, has_attempt, strict=True) if counts):
        starts = [None] * len(table)  # Moodle's own order is oldest first
    for written, column in columns:
        if found := pattern.fullmatch(written):
            item = Item(found[1], maximum(found[2], table))
            for row, score in enumerate(read_scores(table, column)):
                if has_attempt[row]:
                    yield Answer(row, (starts[row] or datetime.min, row), column, item, score)


def _time(cell: str) -> datetime | None:
    text = " ".join(cell.replace(",", " ").split())
    for layout in _DATE_FORMATS if text else ():
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return None
