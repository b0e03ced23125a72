"""Datasets and labels from users' tables, as `analytics.formats.table.read_table` opens them."""

import re
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.formats.numbers import MISSING
from analytics.formats.table import Table, column_key
from analytics.gaze.indicators import MEASURES
from analytics.models.dataset import MAX_CLASSES, Dataset
from analytics.pointer.trajectories import resample
from analytics.stored import Stored

PERSON = (
    "participant|participant id|participant code|person|subject|subject id|subj|student|student id|reader|"
    "code|recording session label|id"
).split("|")
TRIAL = "stimulus|text|passage|page name|trial|trial id|trial index|page|item".split("|")
LABEL = "label|class|rating|understanding|doc understanding|score|ability".split("|")
DURATION = "reading duration ms|reading time ms|duration ms|reading time s|duration s|reading time".split("|")
CORRECT = "correct|share correct|accuracy".split("|")
# Columns that number or describe a trial, and say nothing of how it was read.
NOT_FEATURES = "index|column 1|start ms|end ms|loss|precision deg|characters".split("|")

NUMBER = re.compile(r"[-+]?(\d*[.,])?\d+")
_OWN_NAMES = {column_key(measure.name): measure.name for measure in MEASURES} | {
    "backwardsaccadecount": "regression_count"
}


class Columns(Stored, frozen=True):
    """What each column of a table of features is. Without `trial`, a person's rows are numbered from 1."""

    person: str = ""
    trial: str | None = None
    label: str | None = None
    features: tuple[str, ...] = ()
    duration: str | None = None  # in ms if its name ends so; the unit makes no difference to a result
    correct: str | None = None


def propose_columns(table: Table) -> Columns:
    """A guess from the names, for the user to confirm. Every other column of numbers is a feature."""
    person = table.find(*PERSON) or next(iter(table.columns), "")
    not_features = {person, *map(table.find, (*PERSON, *TRIAL, *LABEL, *CORRECT, *NOT_FEATURES))}
    features = tuple(
        name for name in table.columns if name not in not_features and _is_for_numbers(table, name)
    )
    trial, label, duration, correct = (table.find(*names) for names in (TRIAL, LABEL, DURATION, CORRECT))
    return Columns(person, trial, label, features, duration, correct)


def feature_dataset(
    table: Table, columns: Columns | None = None, device: str = "lab", source: str = ""
) -> Dataset:
    """From a row for each trial. The person, trial, label and answer columns are never features."""
    columns = columns or propose_columns(table)
    roles = (columns.person, columns.trial, columns.label, columns.correct)
    taken = {table.require(name) for name in roles if name}
    features = [name for name in map(table.require, columns.features) if name not in taken]
    if not features:
        raise InputError("Choose at least one column of numbers as a feature.")
    durations = columns.duration and table.numbers(columns.duration)
    per_second = 1000 if column_key(columns.duration or "").endswith("ms") else 1
    return Dataset(
        _names(table, columns.person),
        _names(table, columns.trial) if columns.trial else None,
        {_OWN_NAMES.get(column_key(name), name): table.numbers(name) for name in features},
        labels=_values(table, columns.label) if columns.label else None,
        label_name=columns.label or "label",
        durations_s=durations / per_second if isinstance(durations, np.ndarray) else None,
        correct=table.numbers(columns.correct) if columns.correct else None,
        device=device,
        source=source,
    )


def trajectory_dataset(
    table: Table, columns: Columns | None = None, device: str = "mouse", source: str = ""
) -> Dataset:
    """From a row for each sample, with columns t_ms, x and y, and screen_width and screen_height if known."""
    columns = columns or propose_columns(table)
    if not columns.trial:
        raise InputError("Choose the column that tells one trajectory of a person from the next.")
    samples = np.array(
        [table.numbers("t_ms", "time ms", "time", "t"), table.numbers("x"), table.numbers("y")]
    )
    has_screen = table.find("screen_width", "screen_height")
    sizes = np.ones((len(table), 2))
    if has_screen:
        sizes = np.column_stack([table.complete_numbers(f"screen_{side}") for side in ("width", "height")])
    rows: dict[tuple[str, str], list[int]] = {}
    for row, key in enumerate(zip(_names(table, columns.person), _names(table, columns.trial), strict=True)):
        rows.setdefault(key, []).append(row)
    paths = []
    for (person, trial), own in rows.items():
        try:
            t_ms, x, y = samples[:, own]
            paths.append(resample(t_ms, x, y, sizes[own]))
        except InputError as error:
            raise InputError(f"Trial {trial} of {person}: {error}") from error
    people, trials = [person for person, _ in rows], [trial for _, trial in rows]
    # Raw pixels cannot be compared with shares of a screen.
    device = device if has_screen else f"{device} in pixels"
    dataset = Dataset(people, trials, trajectories=paths, device=device, source=source)
    if not columns.label:
        return dataset
    return dataset.with_labels(
        read_labels(table, columns.person, columns.label, columns.trial), columns.label
    )


def read_labels(table: Table, person: str, label: str, trial: str | None = None) -> dict[Any, float | str]:
    """By person, or by (person, trial). Empty cells are left out, and a contradiction is an error."""
    table = table.filter(np.array([value is not None for value in _values(table, label)], bool))
    people = _names(table, person)
    keys = list(zip(people, _names(table, trial), strict=True)) if trial else people
    labels: dict[Any, float | str] = {}
    for row, key, value in zip(table.row_numbers, keys, _values(table, label), strict=True):
        if labels.setdefault(key, value) != value:
            whose = key if isinstance(key, str) else ", trial ".join(key)
            advice = "" if trial else " If labels differ by text, choose the column that names the text."
            raise InputError(f"Row {row} gives {whose} a second, different “{label}”.{advice}")
    if not labels:
        raise InputError(f"Column “{label}” is empty.")
    return labels


def _names(table: Table, column: str) -> list[str]:
    names = table.codes(column).to_list()
    if "" in names:
        raise InputError(f"Row {table.row_numbers[names.index('')]} has no value in column “{column}”.")
    return names


def _has_numbers(table: Table, column: str) -> bool:
    try:
        return bool(np.isfinite(table.numbers(column)).any())
    except InputError:
        return False


def _is_for_numbers(table: Table, column: str) -> bool:
    """Also if a few cells hold something else, which reading the column then names."""
    cells = [cell for cell in table.text(column) if cell.casefold() not in MISSING]
    return _has_numbers(table, column) or 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _values(table: Table, column: str) -> list[Any]:
    """Numbers if the column has nothing else; otherwise text, spelled as it first was."""
    too_many_for_classes = table.text(column).n_unique() > MAX_CLASSES
    if (_is_for_numbers if too_many_for_classes else _has_numbers)(table, column):
        return [None if np.isnan(value) else value for value in table.numbers(column).tolist()]
    spellings: dict[str, str | None] = dict.fromkeys(set(MISSING) - {"none"})
    return [spellings.setdefault(cell.casefold(), cell) for cell in table.text(column)]
