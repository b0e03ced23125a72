"""A table's rows in a form that a person can read."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np
from django.db import models

from analytics.pointer import Pattern
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.tables import Model, Personal, Row
from readsense_site.results.tally import Tally, array_from_bytes
from readsense_site.web.exports import in_parts

# A key to one of these gets its name beside it.
NAMED = (
    "courses.Course",
    "courses.Page",
    "courses.Section",
    "lab.Study",
    "lab.Participant",
    "predictions.Sheet",
)


def rows_of(model: Model, table: Personal, subject: Subject) -> Iterator[Row]:
    if table.download:
        yield from table.download(subject)
        return
    fields = [field for field in table.columns(model) if not isinstance(field, models.FileField)]
    named = [field.name for field in fields if field.is_relation and field.related_model._meta.label in NAMED]
    rows = table.rows(model, subject).defer(*table.hidden)
    for row in in_parts(rows.select_related(*named) if named else rows, list):
        cells = {field.attname: _readable(field, getattr(row, field.attname)) for field in fields}
        yield cells | {name: str(getattr(row, name) or "") for name in named} | _context(row)


def _context(row: Any) -> Row:
    if row._meta.label != "predictions.Estimate":
        return {}
    model = type(row.application).objects.filter(pk=row.application_id)
    return model.values(estimate_of=models.F("predictor__label_name")).first() or {}


def _tally(data: bytes) -> Row:
    tally = Tally.from_bytes(data)
    return {"block_ids": tally.block_ids, **tally.per_block, **tally.totals}


def _timeline(data: bytes) -> list[Row]:
    return [
        {"start_ms": start_ms, "end_ms": end_ms, "pattern": Pattern(pattern).label, "place_in_layout": place}
        for start_ms, end_ms, pattern, place in array_from_bytes(data).tolist()
    ]


def _nirs_features(data: bytes) -> Row:
    from analytics.nirs.features import FEATURES

    record = np.frombuffer(data, FEATURES)[0]
    return {name: record[name] for name in FEATURES.names or ()}


# By column. A test fails for a binary column that is neither here nor hidden.
DECODERS: dict[str, Callable[[Any], object]] = {
    "tally": _tally,
    "gaze_tally": _tally,
    "timeline": _timeline,
    "values": _nirs_features,
    "facts": msgspec.json.decode,
}


def _readable(field: Any, value: Any) -> object:
    is_packed = isinstance(field, models.BinaryField) or field.name == "facts"
    return DECODERS[field.name](value) if is_packed and value is not None else value
