"""Brightspace: the grade export, the class list and a quiz's attempt details."""

import re
from collections.abc import Iterator

from analytics.formats.lms.assembly import Answer, gradebook, named_columns, quiz_report
from analytics.formats.lms.gradebook import EXCUSED, Gradebook, Item, Score
from analytics.formats.lms.people import People, read_people
from analytics.formats.lms.scores import NUMBER, maximum, read_scores
from analytics.formats.table import Table

_DISPLAYS = ("points grade", "weighted grade", "scheme symbol")  # The most exact first
_COLUMN = re.compile(rf"(?is)(.*\S) ({'|'.join(_DISPLAYS)})(?: ?<(.*)>)?")
_NOT_AN_ITEM = re.compile(r"(?i)(calculated|adjusted) final grade|.* subtotal")


def recognises(table: Table) -> bool:
    is_list = table.find("OrgDefinedId") and len(table.header) <= 7 and table.find("Role")
    return bool(table.find("End-of-Line Indicator") or is_list or _is_quiz(table)) or any(
        found and found[3] for found in map(_COLUMN.fullmatch, table.header)
    )


def _is_quiz(table: Table) -> bool:
    return bool(table.find("Attempt #") and table.find("Score"))


def read(table: Table) -> Gradebook:
    people = read_people(table, "brightspace")
    if _is_quiz(table):
        return quiz_report("brightspace", people, _answers(people))
    displays: dict[str, dict[str, tuple[str, str]]] = {}
    for written, column in named_columns(people):
        if (found := _COLUMN.fullmatch(written)) and not _NOT_AN_ITEM.fullmatch(found[1]):
            details = found[3] or ""
            if not details.lower().startswith(("calculated", "formula", "text")):
                displays.setdefault(found[1], {})[found[2].lower()] = column, details
    return gradebook("brightspace", people, [_item(people.table, *each) for each in displays.items()])


def _item(table: Table, title: str, displays: dict[str, tuple[str, str]]) -> tuple[Item, list[Score]]:
    best = min(displays, key=_DISPLAYS.index)
    column, details = displays[best]
    out_of = re.search(
        rf"(?i)\b{'Weight' if best == 'weighted grade' else 'Max ?Points'}: ?({NUMBER})", details
    )
    most = maximum(out_of[1] if out_of else None, table)
    if best == "scheme symbol":
        most = 100.0 if table.text(column).str.ends_with("%").any() else None
    symbols = read_scores(table, displays.get("scheme symbol", displays[best])[0])
    scores = zip(read_scores(table, column), symbols, strict=True)
    return Item(title, most), [EXCUSED if symbol == EXCUSED else score for score, symbol in scores]


def _answers(people: People) -> Iterator[Answer]:
    """A question has a row for each of its choices, all with the question's score."""
    table = people.table
    names = ("Attempt #", "Section #", "Q #", "Q Title", "Q Text", "Out Of")
    rows = zip(*(table.optional_text(name) for name in names), read_scores(table, "Score"), strict=True)
    places: dict[tuple[object, ...], dict[tuple[str, str], int]] = {}
    for row, (attempt, section, number, title, text, out_of, score) in enumerate(rows):
        # Numbers follow the order in which each student saw the questions, so they only part those alike.
        alike = places.setdefault((*people.students[row].ids.values(), attempt, title, text), {})
        question = title, text or title or number, alike.setdefault((section, number), len(alike))
        item = Item(text or title or (f"Question {number}" if number else "Score"), maximum(out_of, table))
        yield Answer(row, attempt.zfill(9), question, item, score)
