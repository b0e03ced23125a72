"""Plots of a model's report and of the neighbours behind a class."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from readsense_site.web import charts
from readsense_site.web.charts import Figure, axis, figure, named_axis, plain

COLOURS = (charts.BLUE, charts.ORANGE, charts.GREEN, charts.PINK, charts.SKY, charts.RED)
TRACES = {
    "bar": {"type": "bar"},
    "line": {"type": "scatter", "mode": "lines"},
    "scatter": {"type": "scatter", "mode": "markers"},
    "histogram": {"type": "histogram"},
}
MOST_NAMED_BARS = 30


def beside_baselines(report: dict[str, Any], classifies: bool) -> Figure:
    rows = [{**report, "name": "This model"}, *report["baselines"]]
    spread = {
        "array": [row["interval"][1] - row["error"] for row in rows],
        "arrayminus": [row["error"] - row["interval"][0] for row in rows],
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [row["error"] for row in rows],
        "y": list(range(len(rows))),
        "error_x": spread,
        "marker": {"color": [charts.BLUE] + [charts.GREY] * len(report["baselines"])},
        "hoverinfo": "x",
    }
    return figure(
        bars,
        height=80 + 36 * len(rows),
        xaxis=axis(report["measure"], tickformat=".0%" if classifies else ""),
        yaxis=named_axis([row["name"] for row in rows], 20, autorange="reversed"),
    )


def of_chart(chart: dict[str, Any]) -> Figure:
    """Bars with names lie on their side, where the names can be read."""
    if chart["style"] == "polygon":
        return _polygon(chart["series"][0])
    names = [x for x in chart["series"][0]["x"] if isinstance(x, str)] if chart["series"] else []
    on_side = chart["style"] == "bar" and 0 < len(names) <= MOST_NAMED_BARS
    traces = []
    for series in chart["series"]:
        x, y = list(range(len(names))) if names else series["x"], series["y"]
        values = {"x": y, "y": x, "orientation": "h"} if on_side else {"x": x, "y": y} if y else {"x": x}
        traces.append({**TRACES[chart["style"]], **values, "name": plain(series["name"])})
    across, up = axis(plain(chart["x_label"])), axis(plain(chart["y_label"]))
    if on_side:
        across, up = up, named_axis(names, 22, autorange="reversed")
    elif names:
        across |= named_axis(names, 12, showticklabels=len(names) <= MOST_NAMED_BARS)
    height = max(300, 70 + 20 * len(names)) if on_side else 300
    return figure(*traces, height=height, xaxis=across, yaxis=up, showlegend=len(traces) > 1)


def _polygon(series: dict[str, Any]) -> Figure:
    polygon = {
        "type": "scatterpolar",
        "r": [*series["y"], series["y"][0]],
        "theta": [*series["x"], series["x"][0]],
        "fill": "toself",
        "line": {"color": charts.BLUE},
        "hovertemplate": "%{theta}: %{r:.2f}<extra></extra>",
    }
    spokes = {"range": [0, 1], "tickvals": [0.5, 1], "showline": False, "ticks": ""}
    polar = {
        "gridshape": "linear",
        "radialaxis": spokes | {"angle": 90, "tickangle": 90},
        "angularaxis": {"rotation": 90, "direction": "clockwise"},
    }
    return figure(polygon, polar=polar, margin={"l": 70, "r": 70, "t": 28, "b": 28}, dragmode=False)


def among_neighbours(path: Sequence[Sequence[float]], neighbours: Sequence[tuple[str, Any]]) -> Figure:
    def line(name: str, points: Any, colour: str, width: int, **more: Any) -> dict[str, Any]:
        x, y = zip(*points, strict=True)
        style = {"color": colour, "width": width}
        return {**TRACES["line"], "x": x, "y": y, "name": plain(name), "line": style, **more}

    labels = [label for label, _ in neighbours]
    colours = dict(zip(sorted(set(labels)), cycle(COLOURS)))
    return figure(
        *(
            line(label, points, colours[label], 1, legendgroup=label, showlegend=labels.index(label) == at)
            for at, (label, points) in enumerate(neighbours)
        ),
        line("This path", path, charts.INK, 3),
        height=420,
        xaxis=axis("Across, as a share of the window"),
        yaxis=axis("Down, as a share of the window", autorange="reversed"),
        showlegend=True,
    )
