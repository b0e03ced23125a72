"""Blackboard: the Grade Center, and a test's results by user or by question and user."""

import re
from collections import Counter
from collections.abc import Iterator

from analytics.formats.lms.assembly import Answer, gradebook, named_columns, quiz_report
from analytics.formats.lms.gradebook import PENDING, Gradebook, Item
from analytics.formats.lms.people import People, read_people
from analytics.formats.lms.scores import NUMBER, maximum, read_scores
from analytics.formats.table import Table

_COLUMN = re.compile(
    rf"(?is)(?P<title>.*\S) \[[^\[\]:]+: (?P<up_to>[^\d\[\]]+)?(?P<max>{NUMBER}) ?(?P<display>[^\d\[\]]*)\]"
    r"(?: ?\|(?P<id>\d+))?"
)


def recognises(table: Table) -> bool:
    is_list = table.find("Last Access") and table.find("Availability") and len(table.header) <= 7
    has_columns = table.find("Username") or any("|" in name for name in table.header)
    return bool((has_columns and any(map(_COLUMN.fullmatch, table.header))) or is_list or _is_test(table))


def _is_test(table: Table) -> bool:
    return bool(table.find("Auto Score", "Auto Score 1") and table.find("Question", "Question 1"))


def read(table: Table) -> Gradebook:
    people = read_people(table, "blackboard")
    if _is_test(table):
        return quiz_report("blackboard", people, _answers(people))
    columns = []
    for written, column in named_columns(people):
        found = _COLUMN.fullmatch(written)
        # "up to" marks a column that is calculated from others.
        if found and not found["up_to"] and (display := found["display"].lower()) != "text":
            most = 100.0 if display == "percentage" else maximum(found["max"], table)
            columns.append((Item(found["title"], most, found["id"]), read_scores(people.table, column)))
    return gradebook("blackboard", people, columns)


def _answers(people: People) -> Iterator[Answer]:
    """Questions may be shuffled or drawn from a pool, so they are known by their text."""
    table = people.table
    is_by_user = not table.find("Auto Score")
    endings = [f" {n}" for n in range(1, len(table.header)) if table.find(f"Auto Score {n}")] or [""]
    seen: Counter[tuple[object, ...]] = Counter()
    for ending in endings:
        auto = read_scores(table, f"Auto Score{ending}")
        manual = read_scores(table, name) if (name := table.find(f"Manual Score{ending}")) else auto
        places = table.optional_text(f"Question ID{ending}").to_list()
        maxima = table.optional_text(f"Possible Points{ending}").to_list()
        for row, text in enumerate(table.text(f"Question{ending}")):
            if not text:
                continue
            who = tuple(people.students[row].ids.values())
            seen[who, places[row]] += 1
            attempt = row if is_by_user else seen[who, places[row]]
            seen[who, attempt, text] += 1  # Several questions of one attempt may read alike
            score = next((each for each in (manual[row], auto[row]) if each is not None), PENDING)
            item = Item(text, maximum(maxima[row], table))
            yield Answer(row, attempt, (text, seen[who, attempt, text]), item, score)
