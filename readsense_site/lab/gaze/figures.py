"""The charts of an eye-tracking study."""

from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.gaze.indicators import Indicator
from readsense_site.lab.models import GazeResult
from readsense_site.web import charts
from readsense_site.web.charts import Figure, numbers

NAMED_BARS = 24


SHORT_UNITS = {"per second": "per s", "degrees": "°", "degrees per second": "°/s", "device units": ""}


def label(measure: Indicator) -> str:
    return f"{measure.label} {measure.unit}" if measure.unit == "per character" else measure.label


def heading(measure: Indicator) -> str:
    unit = SHORT_UNITS.get(measure.unit, measure.unit)
    return label(measure) if unit in label(measure) else f"{measure.label} ({unit})"


def quality(results: Sequence[GazeResult]) -> Figure | None:
    """None where no file has samples."""
    sampled = [result for result in results if result.loss is not None]
    if not sampled:
        return None
    codes = [result.recording.participant.code for result in sampled]
    figure = bars(codes, [100 * (result.loss or 0) for result in sampled], "Time lost (%)", "Recordings")
    flagged = [bool(result.recording.flags) for result in sampled]
    plain = figure["data"][0]
    figure["data"] = [
        plain
        | {"name": name, "marker": {"color": colour}}
        | {"y": [y if has_flag == wanted else None for y, has_flag in zip(plain["y"], flagged, strict=True)]}
        for name, colour, wanted in (
            ("No quality flag", charts.BLUE, False),
            ("Flagged", charts.ORANGE, True),
        )
        if wanted in flagged
    ]
    # A fixed least scale, or a loss of 1% would look as grave as one of 50%.
    figure["layout"]["yaxis"]["range"] = [0, max(25, 1.05 * max(plain["y"]))]
    figure["layout"] |= {"height": 240, "barmode": "overlay", "showlegend": True}
    return figure


def bars(names: Sequence[str], values: Sequence[float | None], y_title: str, x_title: str) -> Figure:
    trace = {
        "type": "bar",
        "x": list(range(len(names))),
        "y": list(values),
        "hovertext": [charts.plain(name) for name in names],
        "hovertemplate": "%{hovertext}: %{y:.4~r}<extra></extra>",
    }
    ticks = charts.named_axis(names, 14) if len(names) <= NAMED_BARS else {"showticklabels": False}
    # A few bars would otherwise be as wide as the page.
    x_axis = charts.axis(x_title, **ticks, range=[-0.7, max(len(names), 6) - 0.3])
    return charts.figure(trace, xaxis=x_axis, yaxis=charts.axis(y_title, rangemode="tozero"))


def dots(
    names: Sequence[str],
    values: Sequence[float | None],
    measure: Indicator,
    x_title: str,
    of_study: Sequence[float],
) -> Figure:
    """Each name's value of an indicator, beside the median of the study's participants."""
    figure = bars(names, values, heading(measure), x_title)
    size = 11 if len(names) <= 60 else 5
    figure["data"][0] |= {"type": "scatter", "mode": "markers", "marker": {"size": size}, "showlegend": False}
    figure["layout"]["yaxis"]["rangemode"] = "normal"
    if len(of_study) > 1:
        line = {"color": charts.SLATE, "width": 1.5, "dash": "dot"}
        x, y = figure["layout"]["xaxis"]["range"], [median(of_study)] * 2
        figure["data"].append(
            {"x": x, "y": y, "mode": "lines", "line": line, "name": "Median of participants"}
        )
        figure["layout"]["showlegend"] = True
    return figure


def signal(
    samples: NDArray[Any], fixations: dict[str, Any], blinks: dict[str, Any], units: Sequence[str]
) -> Figure:
    """x, y and pupil size against time: the samples as a line, and the fixations as bars upon it."""
    t_s, *channels = samples
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    titles = [f"x ({units[0]})", f"y ({units[0]})", f"Pupil ({units[1]})"]
    rows = zip(titles, channels, (fixations[name] for name in ("x", "y", "pupil_size")), strict=True)
    shown = [row for row in rows if np.isfinite(row[1]).any() or np.isfinite(row[2]).any()]
    for number, (title, values, held) in enumerate(shown, 1):
        axis = f"y{number}" if number > 1 else "y"
        common = {"yaxis": axis, "mode": "lines", "showlegend": number == 1}
        if len(t_s):
            line = {"color": charts.SLATE, "width": 1}
            traces.append(
                {"x": numbers(t_s), "y": numbers(values), "name": "Samples", "line": line, **common}
            )
        line = {"color": charts.BLUE, "width": 4}
        traces.append(
            {**_spans(fixations, held), "name": "Fixations", "line": line, "opacity": 0.75, **common}
        )
        top = 1 - (number - 1) / len(shown)
        flip = {"autorange": "reversed"} if title.startswith("y") else {}
        layout[axis.replace("y", "yaxis")] = charts.axis(title, domain=[top - 0.9 / len(shown), top], **flip)
    if len(blinks["start_s"]):
        line = {"color": charts.ORANGE, "width": 8}
        marks = _spans(blinks, np.zeros(len(blinks["start_s"])))
        traces.append(
            {**marks, "name": "Blinks", "mode": "lines", "line": line, "yaxis": "y4", "hoverinfo": "x"}
        )
        layout["yaxis4"] = {"domain": [0, 0.1 / max(len(shown), 1)], "visible": False, "fixedrange": True}
    x_axis = charts.axis("Time in the trial (s)", anchor="free", position=0)
    height = 90 + 130 * len(shown)
    return charts.figure(*traces, height=height, xaxis=x_axis, showlegend=True, margin={"b": 48}, **layout)


def progress_through_text(fixations: dict[str, Any]) -> Figure:
    """For a report that gives each fixation's interest area but not its position."""
    back, area = fixations["regression"], fixations["area"]
    words = np.array([charts.plain(text or "", 30) for text in fixations["text"]], dtype=object)
    sizes = 4 + np.sqrt(np.nan_to_num(fixations["duration_ms"]).clip(0, 2000)) / 2.5
    path = {"x": numbers(fixations["start_s"]), "y": numbers(area), "mode": "lines", "hoverinfo": "skip"}
    points = [
        {
            "x": numbers(fixations["start_s"][rows]),
            "y": numbers(area[rows]),
            "mode": "markers",
            "name": name,
            "hovertext": words[rows].tolist(),
            "marker": {"size": numbers(sizes[rows]), "color": colour, "symbol": symbol},
        }
        for name, rows, colour, symbol in (
            ("Fixation", ~back, charts.BLUE, "circle"),
            ("After a regression", back, charts.RED, "diamond"),
        )
    ]
    return charts.figure(
        {**path, "line": {"color": charts.GREY, "width": 1}, "showlegend": False},
        *points,
        height=380,
        xaxis=charts.axis("Time in the trial (s)"),
        yaxis=charts.axis("Interest area, in reading order"),
    )


def _spans(events: dict[str, Any], level: NDArray[Any]) -> dict[str, list[float | None]]:
    start, gap = events["start_s"], np.full(len(level), np.nan)
    x = np.column_stack([start, start + events["duration_ms"] / 1000, gap])
    return {"x": numbers(x.ravel()), "y": numbers(np.column_stack([level, level, gap]).ravel())}
