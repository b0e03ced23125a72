"""Word measures on Carr 2022's gold fixations, against the reference table that eyekit made from them.

The reference departs from the usual definitions in two ways. It counts a fixation on the edge between two
boxes for both words. And it takes "past the word" to mean further right on any line, so the go-past time
of a line's last word can run to the end of the trial. Agreement is given over all words, and mismatches
are counted over those that neither habit touches.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from analytics.gaze.layout import Layout
from analytics.gaze.words import word_measures
from benchmarks.gaze.datasets import CodedTrial, carr_trials

REFERENCE_NAMES = {
    "fixation_count": "number_of_fixations",
    "first_fixation_ms": "initial_fixation_duration",
    "gaze_duration_ms": "gaze_duration",
    "go_past_ms": "go_past_duration",
    "total_time_ms": "total_fixation_duration",
    "regressions_in": "number_of_regressions_in",
}


def measure(data: Path) -> dict[str, Any]:
    reference = pl.read_csv(data / "lines/carr2022/word_measures.csv.gz")
    compared = pl.concat(_compare(trial, reference.filter(trial=trial.name)) for trial in carr_trials(data))
    by_measure = compared.group_by("measure", maintain_order=True).agg(
        (100 * pl.col("equal").mean()).round(1)
    )
    return {
        "word_values": len(compared),
        "word_agreement_percent": dict(by_measure.rows()),
        "word_values_defined_alike": int(compared["alike"].sum()),
        "word_mismatches_where_defined_alike": len(compared.filter(alike=True, equal=False)),
    }


def _compare(trial: CodedTrial, reference: pl.DataFrame) -> pl.DataFrame:
    layout = Layout.of(reference.select("x0", "y0", "x1", "y1").to_numpy())
    kept = trial.line >= 0
    x, line = trial.x[kept], trial.line[kept]
    words = layout.words_at(x, line)
    ours = word_measures(words, trial.duration_ms[kept], len(reference))

    # Fixations run along the columns of these, and words down the rows.
    right, own_line = layout.boxes[:, 2:3], layout.line_of_word[:, None]
    inside = words == np.arange(len(reference))[:, None]
    on_edge = ((line == own_line) & (x == right)).any(axis=1)
    entered = np.logical_or.accumulate(inside, axis=1)
    past_for_us, past_for_them = words > np.arange(len(reference))[:, None], x > right
    same_end = (
        np.logical_or.accumulate(entered & past_for_us, axis=1)
        == np.logical_or.accumulate(entered & past_for_them, axis=1)
    ).all(axis=1)
    comes_from_elsewhere = (line[:-1] != own_line) | (words[:-1] < 0)
    same_entries = ~(inside[:, 1:] & entered[:, :-1] & comes_from_elsewhere).any(axis=1)
    alike = {"go_past_ms": same_end, "regressions_in": same_entries}
    return pl.concat(
        pl.DataFrame(
            {
                "measure": name,
                "equal": np.nan_to_num(ours[name]) == reference[theirs].to_numpy(),
                "alike": ~on_edge & alike.get(name, True),
            }
        )
        for name, theirs in REFERENCE_NAMES.items()
    )
