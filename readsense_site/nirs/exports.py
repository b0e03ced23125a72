"""A run's features and results in one zip, with the parameters that made them."""

import json
import tempfile
import zipfile
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
import polars as pl

from analytics.nirs.features import statistics_in
from analytics.nirs.settings import STATISTICS
from readsense_site.nirs import reports
from readsense_site.nirs.models import Run
from readsense_site.nirs.planning import search_settings
from readsense_site.nirs.steps import stored_features
from readsense_site.web.exports import as_text

TRIAL_KEYS = ("participant", "trial", "text", "label")


def export(run: Run) -> IO[bytes]:
    """A temporary file."""
    estimates = reports.estimates(run)
    parameters = {**run.parameters, "channels": run.channels, "is_simulated": run.study.is_simulated}
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("parameters.json", json.dumps(parameters, indent=2))
        archive.writestr("report.json", json.dumps({**(run.report or {}), "notes": run.notes}, indent=2))
        if estimates:  # unless everyone has been erased
            trials = _table([estimate._asdict() for estimate in estimates])
            archive.writestr("estimates.csv", trials.write_csv(include_bom=True))
            with archive.open("features.csv", "w", force_zip64=True) as member:
                _write_features(run, trials, member)
    file.seek(0)
    return file


def _write_features(run: Run, trials: pl.DataFrame, member: IO[bytes]) -> None:
    """A row for each trial, channel and view that the run searched."""
    features = stored_features(run, list(run.trials.all()))
    channels = _table([{"channel": channel} for channel in run.channels])
    keys = trials.select(TRIAL_KEYS).join(channels, how="cross", maintain_order="left_right")
    for index, view in enumerate(search_settings(run).views):
        statistics = np.reshape(statistics_in(features, view), (len(keys), -1)).T
        rows = keys.with_columns(
            *(pl.lit(value).alias(name) for name, value in view._asdict().items()),
            *(pl.Series(name, values) for name, values in zip(STATISTICS, statistics, strict=True)),
        )
        member.write(rows.write_csv(include_header=not index, include_bom=not index).encode())


def _table(rows: Sequence[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame([{name: as_text(cell) for name, cell in row.items()} for row in rows])
