"""One trial's events and words, read back from its result's file."""

from typing import Any

import numpy as np
import polars as pl

from readsense_site.lab.gaze import drawing, figures, result_file
from readsense_site.lab.models import Trial

Columns = dict[str, Any]

UNIT_NAMES = {"screen": "share of screen", "scene": "share of scene", "deg": "degrees", "href": "HREF units"}
PUPIL_UNITS = {"mm": "mm", "area": "area", "diameter": "diameter"}


def rows_of(trial: Trial, table: str) -> pl.DataFrame:
    rows = result_file.read_table(trial.result, table).filter(trial_index=trial.index)
    return rows.drop("participant", "trial_index", "trial", "stimulus")


def pictures(trial: Trial, shown: range) -> dict[str, Any]:
    """All that the trial's page draws. The scan path and the signal cover the fixations in `shown`."""
    result, unit = trial.result, trial.row["position_unit"]
    words = rows_of(trial, "words")
    fixations, blinks = (_arrays(rows_of(trial, name), trial) for name in ("fixations", "blinks"))
    samples, areas = result_file.read_arrays(result, f"signal/{trial.index}", f"areas/{trial.index}")
    fixations["area"] = areas[0]
    drawn: dict[str, Any] = {"words": words.to_dicts(), "has_samples": bool(samples.shape[1])}
    if np.isfinite(fixations["x"]).any():
        canvas = _canvas(trial, fixations, words, areas)
        drawn |= {
            "canvas": canvas,
            "path": drawing.scan_path(canvas, fixations, shown),
            "heat": drawing.heat_map(canvas, fixations["duration_ms"]),
        }
    elif np.isfinite(areas[0]).any():
        drawn["progress_figure"] = figures.progress_through_text(fixations)
    units = UNIT_NAMES.get(unit, unit), PUPIL_UNITS.get(result.pupil_unit, "device units")
    if np.isfinite(samples[1:]).any() or np.isfinite([fixations["x"], fixations["pupil_size"]]).any():
        drawn["signal_figure"] = figures.signal(*_part(samples, fixations, blinks, shown), units)
    return drawn


def path_picture(trial: Trial, shown: range) -> dict[str, Any]:
    """The scan path alone, or nothing if the fixations have no positions."""
    fixations = _arrays(rows_of(trial, "fixations"), trial)
    if not np.isfinite(fixations["x"]).any():
        return {}
    [areas] = result_file.read_arrays(trial.result, f"areas/{trial.index}")
    canvas = _canvas(trial, fixations, rows_of(trial, "words"), areas)
    return {"canvas": canvas, "path": drawing.scan_path(canvas, fixations | {"area": areas[0]}, shown)}


def _canvas(trial: Trial, fixations: Columns, words: pl.DataFrame, areas: Any) -> drawing.Canvas:
    boxes, texts = _word_boxes(words, areas[1:].T, fixations["text"])
    unit, screen = trial.row["position_unit"], trial.result.parameters["screen"]
    return drawing.canvas(fixations["x"], fixations["y"], unit, boxes, texts, trial.stimulus, screen)


def _arrays(events: pl.DataFrame, trial: Trial) -> dict[str, Any]:
    start_s = (pl.col("start_ms") - trial.row["start_ms"]) / 1000
    filled = events.with_columns(pl.col(pl.Boolean).fill_null(False), start_s=start_s)
    return {column.name: column.to_numpy() for column in filled}


def _part(samples: Any, fixations: Columns, blinks: Columns, shown: range) -> tuple[Any, Columns, Columns]:
    """What happened from the first of these fixations until the one after the last."""
    edges_s = np.concatenate([[-np.inf], fixations["start_s"][1:], [np.inf]])
    window_s = edges_s[[shown.start, shown.stop or -1]]

    def within(events: Columns) -> Columns:
        rows = slice(*np.searchsorted(events["start_s"], window_s))
        return {name: values[rows] for name, values in events.items()}

    first, after = np.searchsorted(samples[0], window_s)
    stride = max(1, (after - first) // result_file.SIGNAL_POINTS)
    return samples[:, first:after:stride], within(fixations), within(blinks)


def _word_boxes(words: pl.DataFrame, areas: Any, labels: Any) -> tuple[Any, list[str]]:
    """Without word boxes, the interest areas that a vendor's report names, which are those fixated."""
    if len(words):
        return words.select("left", "top", "right", "bottom").to_numpy(), words["text"].fill_null(
            ""
        ).to_list()
    known = np.isfinite(areas).all(axis=1)
    boxes, first = np.unique(areas[known].astype(float), axis=0, return_index=True)
    return boxes, [label or "" for label in labels[known][first]]
