"""A table that someone made: a row for each student, and perhaps columns of scores."""

import re

from analytics.formats.lms.assembly import gradebook, named_columns
from analytics.formats.lms.gradebook import Gradebook, Item
from analytics.formats.lms.people import KNOWN_KEYS, read_people
from analytics.formats.lms.scores import NUMBER, holds_scores, maximum, read_scores
from analytics.formats.table import Table, column_key

_NOT_A_SCORE = re.compile(
    r"(?i)\b(id|totals?|subtotal|average|phone|mobile|zip|postcode|birth|date|time|last (access|downloaded)"
    r"|feedback|comments?|maximum|gender|sex|initial)\b"
    r"|^(#|no\.?|nr\.?|number|row|index|sum|mean|year|age|level|term|semester|room|seat|team|credits|units"
    r"|cohort|notes|year of study|unnamed.*)$"
)
_SURELY_A_SCORE = re.compile(r"(?i)\b(quiz|exam|test|assignment|homework|essay|score|grade|mark|points)")
_OUT_OF = re.compile(
    rf"(?is)(.*?\S) ?(?:[(\[](?:/|out of|max\.?:?) ?({NUMBER})[)\]]"
    rf"|[(\[]({NUMBER}) ?(?:pts|points|marks)[)\]]|(?<!\d)/ ?({NUMBER}))"
)


def read(table: Table) -> Gradebook:
    people = read_people(table, "")
    first_cells = table.text(table.columns[0])
    maxima = table.filter(first_cells.str.contains(r"(?i)^(points possible|max(imum)?( points)?|out of)$"))
    columns = []
    for written, column in named_columns(people):
        name = written.replace("_", " ")
        if not name or column_key(name) in KNOWN_KEYS or _NOT_A_SCORE.search(name):
            continue
        is_empty = (people.table.text(column) == "").all()
        if holds_scores(people.table, column) or (is_empty and _SURELY_A_SCORE.search(name)):
            found = _OUT_OF.fullmatch(written)
            stated = found[found.lastindex or 0] if found else next(iter(maxima.text(column)), None)
            is_percent = people.table.text(column).str.ends_with("%").any()
            item = Item(found[1] if found else written, 100.0 if is_percent else maximum(stated, table))
            columns.append((item, read_scores(people.table, column)))
    return gradebook("", people, columns)
