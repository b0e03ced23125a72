"""Canvas: the gradebook, group lists, and the student analysis of Classic and New Quizzes."""

import re
from collections.abc import Iterator

from analytics.formats.lms.assembly import Answer, gradebook, named_columns, quiz_report
from analytics.formats.lms.gradebook import PENDING, Gradebook, Item, Score
from analytics.formats.lms.people import People, read_people
from analytics.formats.lms.scores import maximum, read_scores
from analytics.formats.table import Table, column_key

_ASSIGNMENT = re.compile(r"(?s)(.*\S) \((\d+)\)")
_TOTAL = re.compile(r"(?i)(current|final|override) (score|points|grade)$")
_QUESTION = re.compile(r"(?s)(\d+):(.*)")


def recognises(table: Table) -> bool:
    is_gradebook = table.find("Section") and any(map(_ASSIGNMENT.fullmatch, table.header))
    has_own_columns = table.find("SIS Login ID", "SIS User ID", "Canvas user id", "n correct", "EarnedPoints")
    return bool(has_own_columns or (table.find("Student") and table.find("ID") and is_gradebook))


def read(table: Table) -> Gradebook:
    people = read_people(table, "canvas")
    if table.find("n correct", "EarnedPoints"):
        return quiz_report("canvas", people, _answers(people))
    notes = table.filter(~table.row_numbers.is_in(people.table.row_numbers.implode()))
    is_points_row = notes.optional_text("Student", "LastName").str.to_lowercase() == "points possible"
    points, policies = notes.filter(is_points_row), notes.filter(notes.optional_text("ID") == "")
    columns = []
    for written, column in named_columns(people):
        if (found := _ASSIGNMENT.fullmatch(written)) and not _is_total(found[1], points, column):
            most = next((cell for cell in read_scores(points, column) if isinstance(cell, float)), None)
            is_unposted = policies.text(column).str.contains("(?i)manual|muted").any()
            columns.append((Item(found[1], most, found[2], is_unposted), read_scores(people.table, column)))
    return gradebook("canvas", people, columns)


def _is_total(title: str, points: Table, column: str) -> bool:
    """In a grading period named 2026, a total is headed like an assignment."""
    return bool(_TOTAL.search(title)) and not points.text(column).str.contains(r"\d").any()


def _answers(people: People) -> Iterator[Answer]:
    table = people.table
    numbers, times = table.optional_text("Attempt").str.zfill(9), table.optional_text("Submitted")
    attempts = list(zip(numbers, times, range(len(table)), strict=True))
    for position, (item, scores) in enumerate(_questions(people)):
        for row, score in enumerate(scores):
            yield Answer(row, attempts[row], position, item, score)


def _questions(people: People) -> Iterator[tuple[Item, list[Score]]]:
    table, columns = people.table, named_columns(people)
    for position, (written, _) in enumerate(columns[:-1]):
        next_written, next_column = columns[position + 1]
        if found := _QUESTION.fullmatch(written):
            # A classic question is followed by its scores, under its maximum.
            if not _QUESTION.fullmatch(next_written) and column_key(next_written) != "ncorrect":
                item = Item(found[2].strip(), maximum(next_written, table), found[1])
                yield item, read_scores(table, next_column)
        elif column_key(next_written) == "earnedpoints" and 2 <= position < len(columns) - 2:
            # New Quizzes repeat ItemID, ItemType, the question, EarnedPoints and Status.
            item_id = next(filter(None, table.text(columns[position - 2][1]).str.strip_suffix(".0")), None)
            waits = table.text(columns[position + 2][1]).str.contains("(?i)waiting|not ?graded")
            scores = zip(read_scores(table, next_column), waits, strict=True)
            yield Item(written, None, item_id), [PENDING if wait else score for score, wait in scores]
