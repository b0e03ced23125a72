"""Charts of reading behaviour."""

from collections.abc import Mapping, Sequence
from typing import Any

from analytics.pointer import Pattern
from readsense_site.results.reports.behaviour import Behaviour
from readsense_site.results.reports.visit import Stretch
from readsense_site.web import charts
from readsense_site.web.charts import Figure, axis, colour_bar, figure

PATTERN_COLOURS = (charts.PINK, charts.BLUE, charts.SKY, charts.GREEN, charts.ORANGE, charts.GREY)
VERSION_LINES = ((charts.BLUE, "solid"), (charts.ORANGE, "dash"), (charts.GREY, "dot"))
DAY_MS = 86_400_000


def time_unit(longest_s: float) -> tuple[int, str]:
    """The seconds in the unit that suits a scale, and its name."""
    return (3600, "Hours") if longest_s > 3 * 3600 else (60, "Minutes") if longest_s > 180 else (1, "Seconds")


def readers_by_day(days: Mapping[str, Sequence[float]]) -> Figure:
    readers = [count for count, _ in days.values()]
    bars = {
        "type": "bar",
        "x": list(days),
        "y": readers,
        "width": 0.8 * DAY_MS,
        "customdata": [seconds / 60 for _, seconds in days.values()],
        "hovertemplate": "%{x|%a %e %b}: %{y} read, for %{customdata:.0f} min in all<extra></extra>",
    }
    return figure(
        bars,
        height=230,
        xaxis={"type": "date", "tickformat": "%e %b", "tickvals": list(days) if len(days) < 4 else None},
        yaxis=axis("Students", dtick=1 if max(readers, default=0) < 6 else None),
    )


def reach(shares_by_version: Mapping[int, Sequence[float]]) -> Figure:
    """The newest three versions. One alone is filled, and needs no key."""
    is_alone = len(shares_by_version) == 1
    curves = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "" if is_alone else f"Version {number}",
            "y": list(shares_by_version[number]),
            "line": {"color": colour, "dash": dash},
            "fill": "tozeroy" if is_alone else "none",
            "hovertemplate": "%{y:.0%} got at least %{x}% through",
        }
        for number, (colour, dash) in zip(
            sorted(shares_by_version, reverse=True), VERSION_LINES, strict=False
        )
    ]
    return figure(
        *curves,
        height=260,
        showlegend=not is_alone,
        xaxis=axis("Way through, by words", ticksuffix="%", range=[0, 100]),
        yaxis=axis("Readers who got this far", tickformat=".0%", range=[0, 1.03]),
    )


def pattern_shares(behaviour: Behaviour) -> Figure:
    total_s = sum(row.seconds for row in behaviour.patterns) or 1
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [row.label for row in behaviour.patterns],
        "x": [row.seconds / total_s for row in behaviour.patterns],
        "marker": {"color": PATTERN_COLOURS},
        "texttemplate": "%{x:.0%}",
        "textposition": "auto",
        "hoverinfo": "skip",
    }
    return figure(
        bars,
        height=240,
        xaxis=axis("Share of time", tickformat=".0%"),
        yaxis={"autorange": "reversed", "ticksuffix": " "},
    )


def attention(behaviour: Behaviour) -> Figure:
    rows, columns = len(behaviour.attention_s), len(behaviour.attention_s[0])
    grid = {
        "type": "heatmap",
        "z": behaviour.attention_s,
        "x": [(column + 0.5) / columns for column in range(columns)],
        "y": [(row + 0.5) / rows for row in range(rows)],
        "colorscale": charts.SEQUENTIAL,
        "colorbar": colour_bar("Seconds"),
        "hovertemplate": "%{z:.1f} s of small movements<extra></extra>",
    }
    x, y = behaviour.attention_centre or (None, None)
    marker = {"symbol": "x", "size": 14, "color": charts.ORANGE, "line": {"color": "#fff", "width": 1}}
    return figure(
        grid,
        {"type": "scatter", "x": [x], "y": [y], "mode": "markers", "marker": marker, "hoverinfo": "skip"},
        height=240,
        xaxis=axis("Across the screen", tickformat=".0%", range=[0, 1], showgrid=False),
        yaxis=axis("Down the screen", tickformat=".0%", range=[1, 0], showgrid=False),
    )


def timeline(stretches: Sequence[Stretch]) -> Figure:
    """Each stretch is a dash at its block's height, so rereading and skipping show in the shape."""
    unit_s, unit = time_unit(stretches[-1].end_ms / 1000 if stretches else 0)
    unit_ms = 1000 * unit_s
    traces: dict[str, dict[str, Any]] = {
        pattern.name.lower(): {
            "type": "scatter",
            "mode": "lines",
            "name": pattern.label,
            "x": [],
            "y": [],
            "line": {"color": PATTERN_COLOURS[pattern], "width": 8},
            "hovertemplate": f"{pattern.label}, passage %{{y}}<extra></extra>",
        }
        for pattern in Pattern
    }
    number = 1
    for stretch in stretches:
        number = stretch.block_number or number
        trace, start, end = traces[stretch.pattern], stretch.start_ms / unit_ms, stretch.end_ms / unit_ms
        trace["x"] += [round(start, 4), round(end, 4), None]
        trace["y"] += [number, number, None]
    return figure(
        *traces.values(),
        height=360,
        showlegend=True,
        xaxis=axis(f"{unit} since opening the page", rangemode="tozero"),
        yaxis=axis("Passage, from the top", autorange="reversed", tickformat="d"),
    )
