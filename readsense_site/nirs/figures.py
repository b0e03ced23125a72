"""Plots of signals, channels and trials."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analytics.nirs import Haemoglobin
from analytics.nirs.concentration import CHROMOPHORE_NAMES
from analytics.nirs.quality import MIN_COUPLING
from analytics.nirs.trials import Trial
from readsense_site.web import charts
from readsense_site.web.charts import Figure, axis, figure, named_axis, numbers, plain

CHROMOPHORE_COLOURS = (charts.RED, charts.BLUE, charts.GREEN)
CLASS_COLOURS = {
    "not understood": charts.ORANGE,
    "a little understood": charts.PINK,
    "understood": charts.BLUE,
}
MAX_POINTS = 4000
MAX_NAMED_PAIRS = 24  # more would overprint on a phone
MAX_MARKERS = 2000  # of each kind
MARKER_SYMBOLS = ("triangle-down", "square", "diamond", "circle", "x", "star", "cross", "hourglass")


def signals_figure(channel: Haemoglobin, markers: Sequence[Sequence[Any]], trials: Sequence[Trial]) -> Figure:
    traces: list[dict[str, Any]] = []
    if usable := [trial for trial in trials if not trial.problem]:
        corners = [x for trial in usable for x in (trial.start_s, trial.start_s, trial.end_s, trial.end_s)]
        shade = {
            "fill": "tozeroy",
            "fillcolor": "#eaf0f5",
            "mode": "none",
            "hoverinfo": "skip",
            "legendrank": 2000,
        }
        traces.append({"x": corners, "y": [0, 1, 1, 0] * len(usable), "name": "Trial", **shade})
    for name, colour, series in zip(
        CHROMOPHORE_NAMES.values(), CHROMOPHORE_COLOURS, channel.micromolar[0], strict=True
    ):
        shown = _peaks(series)
        line = {
            "mode": "lines",
            "line": {"color": colour, "width": 1},
            "visible": name != "HbT" or "legendonly",
        }
        x = channel.time_s[shown].round(2).tolist()
        traces.append({"x": x, "y": numbers(series[shown]), "name": name, "yaxis": "y2", **line})
    for name, symbol in zip(dict.fromkeys(marker[0] for marker in markers), MARKER_SYMBOLS, strict=False):
        onsets_s = [marker[1] for marker in markers if marker[0] == name][:MAX_MARKERS]
        style = {
            "mode": "markers",
            "marker": {"symbol": symbol, "color": charts.INK, "size": 7},
            "hoverinfo": "x+name",
        }
        traces.append(
            {"x": onsets_s, "y": [0.98] * len(onsets_s), "name": f"Marker {plain(name, 20)}", **style}
        )
    return figure(
        *traces,
        height=380,
        xaxis=axis("Time (s)", range=channel.time_s[[0, -1]].tolist(), showgrid=False),
        yaxis={"range": [0, 1], "visible": False, "fixedrange": True},
        yaxis2=axis(
            "Change in concentration (µM)",
            overlaying="y" if markers else None,
            range=_usual_range(channel.micromolar[0]),
            tickmode="auto",
            showgrid=False,
        ),
    )


def _usual_range(series: np.ndarray) -> list[float | None] | None:
    """A spike, as many devices give at the start, runs off the plot and does not flatten the rest."""
    if not (known := series[np.isfinite(series)]).size:
        return None
    low, high = np.percentile(known, [0.2, 99.8])
    return numbers(np.array([low, high]) + np.array([-0.3, 0.3]) * (high - low)) if high > low else None


def _peaks(series: np.ndarray) -> np.ndarray:
    """The samples to draw: of a long series, each stretch's lowest and highest, so that spikes show."""
    if series.size <= MAX_POINTS:
        return np.arange(series.size)
    width = -(-2 * series.size // MAX_POINTS)
    stretches = np.pad(np.nan_to_num(series), (0, -series.size % width), "edge").reshape(-1, width)
    starts = np.arange(0, series.size, width)
    return np.unique([starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)])


def coupling_figure(
    names: Sequence[str], pairs: Sequence[str], coupling: Sequence[Sequence[float | None]]
) -> Figure:
    heat = {
        "type": "heatmap",
        "z": coupling,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [
            [0, "#a33200"],
            [MIN_COUPLING, "#fdf0e3"],
            [MIN_COUPLING, charts.SEQUENTIAL[0][1]],
            [1, charts.SEQUENTIAL[1][1]],
        ],
        "xgap": 1,
        "ygap": 1,
        "colorbar": charts.colour_bar("Coupling", tickvals=[0, MIN_COUPLING, 1]),
        "hovertemplate": "%{y}, %{x}: %{z:.2f}<extra></extra>",
    }
    height = 110 + min(22 * len(names), 700)
    across = axis("Channel", **named_axis(pairs, showticklabels=len(pairs) <= MAX_NAMED_PAIRS), ticks="")
    return figure(heat, height=height, xaxis=across, yaxis=named_axis(names, autorange="reversed"))


def averages_figure(people_by_class: Mapping[str, np.ndarray], chromophore: str) -> Figure:
    """Each class has (people, samples) of their own means; the band is one standard error over people."""
    traces: list[dict[str, Any]] = []
    for name, people in people_by_class.items():
        mean, colour = people.mean(axis=0), CLASS_COLOURS.get(name, charts.GREEN)
        x = numbers(np.linspace(0, 100, mean.size))
        if len(people) > 1:
            error = people.std(axis=0, ddof=1) / np.sqrt(len(people))
            band = {
                "fill": "toself",
                "fillcolor": colour,
                "opacity": 0.18,
                "mode": "none",
                "hoverinfo": "skip",
            }
            edges = numbers(np.r_[mean + error, (mean - error)[::-1]])
            traces.append({"x": x + x[::-1], "y": edges, "showlegend": False, "legendgroup": name, **band})
        line = {"mode": "lines", "line": {"color": colour}, "showlegend": True, "legendgroup": name}
        traces.append({"x": x, "y": numbers(mean), "name": name.capitalize(), **line})
    return figure(
        *traces, xaxis=axis("Share of the trial (%)"), yaxis=axis(f"{chromophore} since its start (µM)")
    )


def imfs_figure(trial: Trial, signal: np.ndarray, imfs: np.ndarray, chosen: int) -> Figure:
    names = ["Signal", *(f"IMF {order}" for order in range(1, len(imfs))), "Residue"]
    traces, axes = [], {}
    for row, (name, series) in enumerate(zip(names, [signal, *imfs], strict=True)):
        suffix = row + 1 if row else ""
        line = {"color": charts.RED if row == chosen else charts.BLUE if row else charts.INK, "width": 1}
        step_s = trial.duration_s / (series.size - 1)
        traces.append(
            {"x0": 0, "dx": step_s, "y": numbers(series), "name": name, "yaxis": f"y{suffix}", "line": line}
        )
        axes[f"yaxis{suffix}"] = axis(f"{name}<br>(µM)", nticks=3, fixedrange=True)
    grid = {"rows": len(names), "columns": 1, "ygap": 0.16}
    return figure(
        *traces, height=640, showlegend=False, grid=grid, xaxis=axis("Time in the trial (s)"), **axes
    )


def word_figure(word: np.ndarray, letters: str) -> Figure:
    steps = {
        "x0": 1,
        "y": word.tolist(),
        "mode": "lines",
        "line": {"shape": "hvh", "color": charts.RED, "width": 1},
    }
    symbols = axis("Symbol", tickvals=list(range(1, len(letters) + 1)), ticktext=list(letters))
    return figure(
        steps, height=220, xaxis=axis("Segment"), yaxis=symbols | {"range": [0.5, len(letters) + 0.5]}
    )
