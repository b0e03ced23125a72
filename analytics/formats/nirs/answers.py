"""A table of answers and self-ratings, one row for each participant's trial."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from analytics.errors import InputError
from analytics.formats.table import Table, column_key, read_table
from analytics.nirs.labels import Answer

MAX_ROWS = 100_000
COLUMN_NAMES = {
    "participant": (
        "participant",
        "participant id",
        "participant code",
        "subject",
        "subject id",
        "code",
        "id",
    ),
    "trial": ("trial", "trial number", "trial no", "trial id", "order"),
    "correct": ("correct", "is correct", "answer correct", "accuracy", "score"),
    "rating": ("rating", "self rating", "self-rating", "sas", "self assessment", "self-assessment"),
    "text": ("text", "text id", "passage", "stimulus"),
}
VERDICTS = {
    **dict.fromkeys(["1", "true", "yes", "y", "correct", "right"], True),
    **dict.fromkeys(["0", "false", "no", "n", "incorrect", "wrong"], False),
    **dict.fromkeys(["", "na", "n/a", "nan", "-"]),
}


KNOWN_KEYS = {column_key(name) for names in COLUMN_NAMES.values() for name in names}


def is_answers(path: Path) -> bool:
    """Whether this is a table of answers and nothing else."""
    try:
        table = open_answers(path)
    except InputError:
        return False
    return _is_enough(propose_columns(table)) and set(map(column_key, table.columns)) <= KNOWN_KEYS


def open_answers(path: Path | str) -> Table:
    table = read_table(path, lambda row: len(KNOWN_KEYS & set(map(column_key, row))) >= 2)
    if len(table) > MAX_ROWS:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows.")
    return table


def propose_columns(table: Table) -> dict[str, str]:
    """For each role in COLUMN_NAMES, the column that is named like it."""
    return {role: column for role, names in COLUMN_NAMES.items() if (column := table.find(*names))}


def read_answers(source: Table | Path | str, columns: Mapping[str, str] | None = None) -> list[Answer]:
    """Trials count from 1 in the order recorded. A blank answer or rating is unknown, not wrong."""
    table = source if isinstance(source, Table) else open_answers(source)
    columns = propose_columns(table) if columns is None else columns
    if not _is_enough(columns):
        raise InputError("The table needs the columns participant and trial, and correct or rating.")
    blank = [""] * len(table)
    people, verdicts, texts = (
        table.text(columns[role]) if role in columns else blank for role in ("participant", "correct", "text")
    )
    ratings = table.numbers(columns["rating"]) if "rating" in columns else np.full(len(table), np.nan)
    trials = table.numbers(columns["trial"])
    answers: dict[tuple[str, int], Answer] = {}
    for row, person, trial, verdict, rating, text in zip(
        table.row_numbers, people, trials, verdicts, ratings, texts, strict=True
    ):
        word = re.sub(r"[.,]0+$", "", verdict).casefold()
        if not person:
            raise InputError(f"Row {row} names no participant.")
        if not (1 <= trial <= MAX_ROWS and trial % 1 == 0):
            raise InputError(f"Row {row}: the trial must be a whole number, counting from 1.")
        if word not in VERDICTS:
            raise InputError(
                f"Row {row}: “{verdict[:20]}” does not say if the answer was correct. Use 1 or 0."
            )
        if rating < 1 or rating > 10:
            raise InputError(f"Row {row}: the rating {rating:g} is not between 1 and 10.")
        answer = Answer(person, int(trial), VERDICTS[word], None if np.isnan(rating) else float(rating), text)
        if answers.setdefault((person.casefold(), answer.trial), answer)[1:] != answer[1:]:
            raise InputError(
                f"Row {row} gives trial {answer.trial} of “{person[:40]}” a second, different answer."
            )
    if not answers:
        raise InputError("The table has no rows.")
    return list(answers.values())


def _is_enough(columns: Mapping[str, str]) -> bool:
    return {"participant", "trial"} <= columns.keys() and ("correct" in columns or "rating" in columns)
