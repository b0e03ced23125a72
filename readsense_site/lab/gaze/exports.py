"""A study's tidy tables as CSV or Parquet. Each row carries the parameters that made it.

This module loads Polars, so views import it only when a table is asked for.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

from analytics.gaze import tables
from analytics.gaze.indicators import MEASURES
from analytics.gaze.parameters import Parameters
from readsense_site.lab.frames import formulas_as_text
from readsense_site.lab.gaze import reports, result_file
from readsense_site.lab.models import GazeResult, Study

SPELLED_OUT = ("thresholds", "screen", "screen_fills_gaps")  # as the values that they came to
TEXT_PARAMETERS = ("detector", "eye", "direction", "trial_start", "trial_end", "stimulus_variables")


def export(study: Study, table: str, ending: str) -> IO[bytes]:
    """A temporary file. It is put together on disk, so memory holds about one recording's rows."""
    with tempfile.TemporaryDirectory(prefix="readsense-") as scratch:
        parts = []
        for number, frame in enumerate(_frames(study, table)):
            frame.write_ipc(part := Path(scratch, str(number)), compression="lz4")
            parts.append(pl.scan_ipc(part))
        # Trial variables differ between recordings.
        rows = pl.concat(parts, how="diagonal", parallel=False)
        file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        if ending == "csv":
            formulas_as_text(rows).sink_csv(file, include_bom=True)
        else:
            rows.sink_parquet(file)
    file.seek(0)
    return file


def _frames(study: Study, table: str) -> Iterator[pl.DataFrame]:
    results = list(reports.results_of(study))
    if table == "participants":
        yield _participants(results)
        return
    for result in results:
        yield from _rows(study, result, table)
    if not results:
        yield pl.DataFrame(schema={**tables.KEYS, **getattr(tables, table.upper())})


def _rows(study: Study, result: GazeResult, table: str) -> Iterator[pl.DataFrame]:
    try:
        yield _labelled(result_file.read_table(result, table), result)
    except FileNotFoundError:  # It was analysed again, or deleted, after the export began
        newer = reports.results_of(study).filter(recording=result.recording_id).first()
        if newer == result:
            raise
        yield from _rows(study, newer, table) if newer else ()


def _labelled(frame: pl.DataFrame, result: GazeResult) -> pl.DataFrame:
    """The participant's code is put in now, since it may have been corrected after the analysis."""
    recording = result.recording
    constants = {"participant": recording.participant.code, "recording": recording.pk, **_provenance(result)}
    filled = frame.with_columns(
        pl.repeat(value, pl.len(), dtype=_type_of(name)).alias(name) for name, value in constants.items()
    )
    return filled.select("participant", "recording", pl.exclude("participant", "recording"))


def _participants(results: list[GazeResult]) -> pl.DataFrame:
    """A parameter is empty where a participant's recordings differ in it."""
    rows = []
    for reader in reports.readers(results):
        each = [_provenance(result) for result in reader.results]
        agreed = {name: value for name, value in each[0].items() if all(one[name] == value for one in each)}
        rows.append(
            {"participant": reader.participant.code, "trials": reader.trials, **reader.means, **agreed}
        )
    names = ["participant", "trials", *(measure.name for measure in MEASURES), "method_version"]
    names += _flat(Parameters().to_json())
    return pl.DataFrame(rows, schema={name: _type_of(name) for name in names})


def _provenance(result: GazeResult) -> dict[str, Any]:
    return {"method_version": result.method_version, **_flat(result.parameters)}


def _flat(parameters: dict[str, Any]) -> dict[str, Any]:
    flat = {**parameters, **parameters["thresholds"]}
    flat |= {f"screen_{name}": value for name, value in parameters["screen"].items()}
    return {f"param_{name}": value or None for name, value in flat.items() if name not in SPELLED_OUT}


def _type_of(column: str) -> type[pl.DataType]:
    if column == "participant" or column.removeprefix("param_") in TEXT_PARAMETERS:
        return pl.String
    return pl.Int64 if column in ("recording", "trials", "method_version") else pl.Float64
