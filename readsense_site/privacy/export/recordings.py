"""Recordings, decoded into CSV files."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models.fields.files import FieldFile

from analytics.visit.wire import COLUMNS, Table, decode_batches
from readsense_site.lab.files import BLOCK_BYTES
from readsense_site.lab.gaze import GAZE, result_file
from readsense_site.lab.models import GazeResult, Recording
from readsense_site.privacy.export.formats import Pieces, as_csv, as_json
from readsense_site.tracking.models import Visit

if TYPE_CHECKING:
    import polars as pl

Member = tuple[str, Pieces]
ROWS_PER_PIECE = 20_000


def visit_files(visit: Visit) -> Iterator[Member]:
    if not (batches := visit.raw_batches()):
        return
    joined = decode_batches(batches)
    for table, rows in joined.tables.items():
        if len(rows):
            cells = rows.tolist()
            if table == Table.BLOCKS:
                _name_blocks(
                    cells, np.repeat(range(len(batches)), joined.row_counts[:, table]), joined.strings
                )
            yield f"{table.name.lower()}.csv", as_csv(["time_ms", *list(COLUMNS[table])[1:]], cells)


def _name_blocks(rows: list[list[Any]], batch_numbers: Any, strings: list[tuple[str, ...]]) -> None:
    """The last two columns count from 1 through their batch's strings."""
    for row, number in zip(rows, batch_numbers, strict=True):
        row[-2:] = [("", *strings[number])[place] for place in row[-2:]]


def lab_files(recording: Recording) -> Iterator[Member]:
    with recording.file.open("rb") as stored:
        yield from _gaze(stored) if recording.kind == GAZE else _nirs(stored)
    for result in GazeResult.objects.filter(recording=recording):
        for name in result_file.TABLES:
            if len(table := result_file.read_table(result, name)):
                yield f"analysed-{name}.csv", _frame(table)


def stored_bytes(file: FieldFile) -> Iterator[bytes]:
    with file.open("rb"):
        yield from file.chunks(BLOCK_BYTES)


def _gaze(file: Any) -> Iterator[Member]:
    from analytics.gaze.storage import EVENT_TABLES, load_recording

    about = dict(vars(load_recording(file)))
    samples = about.pop("samples")
    eyes = {
        f"{eye}_{name}": values for eye, own in samples.eyes.items() for name, values in vars(own).items()
    }
    events = {name: about.pop(name) for name in EVENT_TABLES}
    tables = {name: vars(table) for name, table in events.items() if table is not None}
    for name, columns in {"samples": {"time_ms": samples.t_ms, **eyes}, **tables}.items():
        if len(next(iter(columns.values()))):
            yield f"{name}.csv", _columns(columns)
    yield "about.json", as_json([about])


def _nirs(file: Any) -> Iterator[Member]:
    from analytics.nirs.storage import load_recording

    recording = load_recording(file)
    columns = {"time_s": recording.time_s}
    for place, pair in enumerate(recording.pairs):
        nm = recording.wavelengths_nm
        names = ["HbO", "HbR"] if nm is None else [f"{each:g} nm" for each in nm[place]]
        columns |= {
            f"{pair} {name}": series for name, series in zip(names, recording.values[place], strict=True)
        }
        if recording.saturated is not None:
            columns[f"{pair} saturated"] = recording.saturated[place]
    yield "samples.csv", _columns(columns)
    about = {
        name: value
        for name, value in vars(recording).items()
        if name not in ("time_s", "values", "saturated")
    }
    yield "about.json", as_json([about])


def _columns(columns: Mapping[str, Any]) -> Pieces:
    import polars as pl

    return _frame(pl.DataFrame({name: values for name, values in columns.items() if values is not None}))


def _frame(frame: "pl.DataFrame") -> Iterator[bytes]:
    from readsense_site.lab.frames import formulas_as_text

    yield from as_csv(frame.columns, [])
    for part in formulas_as_text(frame).iter_slices(ROWS_PER_PIECE):
        yield part.write_csv(include_header=False, line_terminator="\r\n").encode()
