"""Importing a table of labels, exam scores or per-trial features, after a preview of who matched."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Q

from analytics.errors import InputError
from readsense_site.lab.codes import loosely
from readsense_site.lab.models import Study
from readsense_site.predictions import training
from readsense_site.predictions.course_data import page_names
from readsense_site.predictions.models import NAME_CHARACTERS, Application, Sheet, SheetRow
from readsense_site.predictions.places import Place, code_key, person_fields
from readsense_site.predictions.sources import sheet_key
from readsense_site.web.sent_files import read_sent_table

if TYPE_CHECKING:
    from analytics.formats.table import Table

MAX_TABLE_BYTES = 10 * 2**20
REQUEST_BYTES = 2 * MAX_TABLE_BYTES
DEVICES = {"lab": "An eye tracker", "webcam": "A webcam", "browser": "Pointer and scrolling"}


@dataclass
class Columns:
    """What a table's columns hold. Without `trial`, a label holds for the person as a whole."""

    person: str
    trial: str = ""
    label: str = ""
    scores: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    duration: str = ""
    correct: str = ""
    device: str = "lab"


@dataclass
class Match:
    """`name` is empty if nobody here goes by what is written."""

    written: str
    name: str
    rows: int


@dataclass
class Preview:
    """In a study, unmatched people are kept under their codes. In a course they are left out."""

    columns: Columns
    matches: list[Match]
    matched: int
    unknown_trials: list[str]
    sheet_id: int | None = None


def devices_in(place: Place) -> dict[str, str]:
    """A course takes webcam gaze only through its own consent."""
    return DEVICES if place.sort == "study" else {name: DEVICES[name] for name in ("browser", "lab")}


def open_table(content: bytes) -> "Table":
    from analytics.formats.table import read_table

    return read_sent_table(read_table, content, MAX_TABLE_BYTES)


def propose(place: Place, table: "Table", has_features: bool) -> Columns:
    from analytics.models.tables import propose_columns

    guess = propose_columns(table)
    matches = {name: len(place.match(set(table.text(name)))) for name in table.columns[:20]}
    best = max(matches, key=matches.__getitem__, default="")
    person = best if matches.get(best, 0) > matches.get(guess.person, 0) else guess.person
    numbers = [name for name in guess.features if name != person]
    others = [name for name in table.columns if name not in (person, guess.trial)]
    return Columns(
        person,
        guess.trial or "",
        guess.label or ("" if has_features else next(iter(numbers or others), "")),
        features=numbers if has_features else [],
        duration=(has_features and guess.duration) or "",
        correct=guess.correct or "",
        device=next(iter(devices_in(place))),
    )


def import_table(place: Place, name: str, table: "Table", columns: Columns, save: bool) -> Preview:
    if columns.device not in devices_in(place):
        raise InputError(f"The device must be one of: {', '.join(devices_in(place))}.")
    features, rows = _read(table, columns)
    counts = Counter(written for written, _ in rows)
    found = place.match(counts)
    keys = {written: key for written, (key, _) in found.items()}
    if place.sort == "study":
        keys = {written: code_key(written) for written in counts} | keys
    matches = [Match(written, found.get(written, ("", ""))[1], count) for written, count in counts.items()]
    unknown = [] if features else _unknown_trials(place, {row.trial for _, row in rows})
    preview = Preview(columns, sorted(matches, key=lambda one: bool(one.name)), len(found), unknown)
    if not save:
        return preview
    if not keys:
        raise InputError("Nobody in the table matches a student. Choose a column of names, addresses or ids.")
    with transaction.atomic():
        sheet = Sheet.objects.create(
            **place.fields,
            name=name[:NAME_CHARACTERS],
            label=columns.label,
            features=features,
            scores=columns.scores,
            device=columns.device,
        )
        for written, row in rows:
            vars(row).update(person_fields(keys[written]) if written in keys else {}, sheet_id=sheet.pk)
        SheetRow.objects.bulk_create((row for written, row in rows if written in keys), batch_size=500)
        if sheet.scores:  # Someone may have lacked only these
            training.follow_data(Application.objects.filter(**place.fields), 0)
    preview.sheet_id = sheet.pk
    return preview


def _read(table: "Table", columns: Columns) -> tuple[list[str], list[tuple[str, SheetRow]]]:
    """The features' names, and each row with its person as written."""
    from analytics.models import tables

    if not (columns.label or columns.scores or columns.features):
        raise InputError("Choose a column for the label, an exam score or a feature.")
    if columns.label in columns.scores:
        raise InputError(f"“{columns.label}” cannot be both the label and an exam score that predicts it.")
    scores = {name: tables.read_labels(table, columns.person, name) for name in columns.scores}
    for name in scores:
        table.numbers(name)  # Names the cell that is no number
    names, rows = _feature_rows(table, columns) if columns.features else ([], _label_rows(table, columns))
    listed = {person for person, _ in rows}
    if not names:
        scored = dict.fromkeys(person for values in scores.values() for person in values)
        rows += [(person, SheetRow(numbers={})) for person in scored if person not in listed]
    for person, row in rows:
        row.numbers |= {name: values[person] for name, values in scores.items() if person in values}
    return names, rows


def _feature_rows(table: "Table", columns: Columns) -> tuple[list[str], list[tuple[str, SheetRow]]]:
    from analytics.models import tables

    roles = tables.Columns(
        columns.person,
        columns.trial or None,
        columns.label or None,
        tuple(name for name in columns.features if name not in columns.scores),
        columns.duration or None,
        columns.correct or None,
    )
    data = tables.feature_dataset(table, roles)
    names = list(data.features)
    rows = [
        SheetRow(
            trial=data.texts[at] if columns.trial else "",
            label=data.labels[at],
            numbers={name: value for name, value in zip(names, values, strict=True) if math.isfinite(value)},
            duration_s=_known(data.durations_s[at]),
            correct=_known(data.correct[at]),
        )
        for at, values in enumerate(data.matrix(names).tolist())
    ]
    return names, list(zip(data.people, rows, strict=True))


def _label_rows(table: "Table", columns: Columns) -> list[tuple[str, SheetRow]]:
    from analytics.models.tables import read_labels

    def read(column: str) -> dict[Any, Any]:
        values = read_labels(table, columns.person, column, columns.trial or None) if column else {}
        return {key if columns.trial else (key, ""): value for key, value in values.items()}

    if columns.correct:
        table.numbers(columns.correct)
    correct = read(columns.correct)
    return [
        (person, SheetRow(trial=trial, label=label, numbers={}, correct=correct.get((person, trial))))
        for (person, trial), label in read(columns.label).items()
    ]


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _unknown_trials(place: Place, written: set[str]) -> list[str]:
    if isinstance(place.owner, Study):
        recorded = place.owner.stimuli.values_list("title", "trials__name").distinct()
        known = {name for pair in recorded for name in pair if name}
    else:
        known = set(page_names(place.owner).values())
    known.update(
        SheetRow.objects.filter(sheet__in=place.sheets.exclude(features=[])).values_list("trial", flat=True)
    )
    folded = set(map(loosely, known))
    return sorted(name for name in written if name and loosely(name) not in folded)


@transaction.atomic
def delete_sheet(sheet: Sheet) -> None:
    """With the models that learnt from it, and the estimates made from it."""
    key = sheet_key(sheet)
    Place.of(sheet).predictors.filter(Q(data=key) | Q(label=key)).delete()
    Application.objects.filter(data=key).delete()
    sheet.delete()


def link_codes(study: Study) -> None:
    """Rows that were imported before their participant's recordings become that participant's."""
    place = Place(study)
    waiting = SheetRow.objects.filter(sheet__study=study, participant=None)
    codes = set(waiting.values_list("code", flat=True))
    for code, (key, _) in (place.match(codes) if codes else {}).items():
        keys = [sheet_key(sheet) for sheet in place.sheets.filter(rows__code=code).distinct()]
        waiting.filter(code=code).update(code="", **person_fields(key))
        training.train_again(place.predictors.filter(data__in=keys))
        training.apply_again(Application.objects.filter(data__in=keys))
