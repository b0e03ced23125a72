"""A run's features and results in one zip, with the parameters that made them."""

import json
import tempfile
import zipfile
from collections.abc import Sequence
from typing import IO

import numpy as np
import polars as pl

from analytics.nirs.features import statistics_in
from analytics.nirs.labels import LABELINGS
from analytics.nirs.settings import STATISTICS
from readsense_site.lab.frames import formulas_as_text
from readsense_site.nirs import reports
from readsense_site.nirs.decompositions import stored_features
from readsense_site.nirs.models import Run, RunTrial
from readsense_site.nirs.planning import model_settings


def export(run: Run) -> IO[bytes]:
    """A temporary file."""
    parameters = {**run.parameters, "channels": run.channels, "is_simulated": run.study.is_simulated}
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("parameters.json", json.dumps(parameters, indent=2))
        archive.writestr("report.json", json.dumps(run.report, indent=2))
        if held_out := reports.held_out(run):
            table = formulas_as_text(pl.DataFrame(held_out))
            archive.writestr("held_out_predictions.csv", table.write_csv(include_bom=True))
        if trials := list(run.trials.select_related("recording__participant")):
            with archive.open("features.csv", "w", force_zip64=True) as member:
                _write_features(run, trials, member)
    file.seek(0)
    return file


def _write_features(run: Run, trials: Sequence[RunTrial], member: IO[bytes]) -> None:
    """A row for each trial, channel and view that the run searched."""
    features = stored_features([trial.recipe for trial in trials], run.channels)
    classes = LABELINGS[run.parameters["labeling"]].classes
    named = [
        {
            "participant": one.recording.participant.code,
            "trial": one.number,
            "text": one.text,
            "label": classes[one.label],
        }
        for one in trials
    ]
    channels = pl.DataFrame({"channel": run.channels})
    keys = formulas_as_text(pl.DataFrame(named).join(channels, how="cross", maintain_order="left_right"))
    for index, view in enumerate(model_settings(run).search.views):
        statistics = np.reshape(statistics_in(features, view), (len(keys), -1)).T
        rows = keys.with_columns(
            *(pl.lit(value).alias(name) for name, value in view._asdict().items()),
            *(pl.Series(name, values) for name, values in zip(STATISTICS, statistics, strict=True)),
        )
        member.write(rows.write_csv(include_header=not index, include_bom=not index).encode())
