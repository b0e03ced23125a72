"""A report is plain JSON: the verdict, and named tables and charts that any page can draw."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
import numpy as np

from analytics.evaluation.significance import MAX_P_VALUE, MIN_ERROR_CUT, Verdict, person_interval

Report = dict[str, Any]


def table(
    key: str,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Iterable[Any]],
    note: str = "",
    personal: bool = False,
) -> Report:
    """In a personal table, the first column is the person."""
    cells = [list(row) for row in rows]
    return {"key": key, "title": title, "note": note, "columns": columns, "rows": cells, "personal": personal}


def chart(
    key: str,
    title: str,
    style: Literal["bar", "line", "scatter", "histogram", "polygon"],
    axes: tuple[str, str],
    series: Mapping[str, tuple[Any, Any]],
    note: str = "",
) -> Report:
    """`series` has x and y by name. A histogram has no y."""
    lines = [{"name": name, "x": x, "y": y} for name, (x, y) in series.items()]
    labels = {"x_label": axes[0], "y_label": axes[1]}
    return {"key": key, "title": title, "note": note, "style": style, **labels, "series": lines}


def score(errors: np.ndarray, people: np.ndarray, ceiling: float = np.inf) -> Report:
    return {"error": errors.mean(), "interval": np.clip(person_interval(errors, people), 0, ceiling).tolist()}


def plain(report: Report) -> Report:
    """With NumPy's values as Python's, and None for NaN."""
    return msgspec.json.decode(msgspec.json.encode(report, enc_hook=lambda value: value.tolist()))


def summary(verdict: Verdict, label: str, classifies: bool) -> str:
    if classifies:
        result = (
            f"it gives the wrong “{label}” {verdict.error:.0%} of the time, "
            f"against {verdict.baseline_error:.0%} for always guessing the commonest class"
        )
    else:
        result = (
            f"it misses “{label}” by {_figure(verdict.error)} on average, "
            f"against {_figure(verdict.baseline_error)} for always guessing the mean"
        )
    found = f"On people it never saw, {result}."
    if verdict.has_signal:
        return f"The model has signal. {found}"
    if round(verdict.error_cut, 12) < MIN_ERROR_CUT:
        return f"No signal. {found} It would have to be at least {MIN_ERROR_CUT:.0%} better."
    if np.isnan(verdict.p_value):
        return f"Not yet tested against shuffled labels. {found}"
    return f"No signal. {found} That could be luck: p is {verdict.p_value:.2g}, not below {MAX_P_VALUE}."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
