"""Charts of topics and interests."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analytics.pointer.topics import unit
from readsense_site.dashboards import figures
from readsense_site.results.reports.course import ClassInterests, TopicRow
from readsense_site.results.reports.student import Area
from readsense_site.web import charts
from readsense_site.web.charts import Figure, colour_bar, figure, named_axis, plain
from readsense_site.web.templatetags.ui import duration

MAX_SPHERES = 150
MAX_LABELS = 20
MAX_RAYS = 5


def students_by_topics(interests: ClassInterests, per_word: bool) -> Figure:
    students, topics = interests.students, interests.topics
    measure, digits = ("seconds per word", 2) if per_word else ("seconds", 0)
    values = [student.focus_s_per_word if per_word else student.focus_s for student in students]
    known = [value for row in values for value in row if value is not None]
    student_names, topic_names = (
        [plain(each.name) for each in students],
        [plain(each.name) for each in topics],
    )
    grid = {
        "type": "heatmap",
        "z": [[value and round(value, 3) for value in row] for row in values],
        "text": [[f"{student}<br>{topic}" for topic in topic_names] for student in student_names],
        "hovertemplate": f"%{{text}}<br>%{{z:.{digits}f}} {measure}<extra></extra>",
        "hoverongaps": False,
        "colorscale": charts.SEQUENTIAL,
        "zmin": 0,
        "zmax": float(np.quantile(known or [1], 0.98)),  # One outlier would wash out everyone else
        "xgap": 1,
        "ygap": 1,
        "colorbar": colour_bar(f"Focus, in {measure}", lenmode="pixels", len=190, y=1, yanchor="top"),
    }
    return figure(
        grid,
        height=max(380, 190 + 20 * len(students)),
        xaxis=named_axis([topic.name for topic in topics], side="top", tickangle=-55),
        yaxis=named_axis([student.name for student in students], 24, autorange="reversed"),
    )


def topic_space(
    topics: Sequence[TopicRow], focus_s: Mapping[int, float], areas: Sequence[Area] = ()
) -> Figure:
    """Topics as spheres, numbered in the order given, and a ray from the origin for each area of interest."""
    placed = sorted((topic for topic in topics if topic.centre), key=lambda topic: -focus_s.get(topic.id, 0))
    placed = placed[:MAX_SPHERES]
    centres = np.array([topic.centre for topic in placed]).reshape(-1, 3)
    radii = np.array([topic.radius for topic in placed])
    seconds = np.array([focus_s.get(topic.id, 0) for topic in placed])
    names = {
        "type": "scatter3d",
        "mode": "markers",
        **coordinates(centres),
        "marker": {"size": 24, "opacity": 0},
        "hovertext": [
            f"{plain(topic.name)}: {duration(each)}" for topic, each in zip(placed, seconds, strict=True)
        ],
        "hoverinfo": "text",
    }
    rays = [
        {
            "type": "scatter3d",
            "mode": "lines+markers",
            **coordinates(np.array([[0, 0, 0], area.direction])),
            "line": {"color": charts.RED, "width": 2 + 7 * area.total_s / areas[0].total_s},
            "marker": {"color": charts.RED, "size": [4, 8]},
            "text": f"Area of interest: {plain(area.topic)}",
            "hoverinfo": "text",
        }
        for area in areas[:MAX_RAYS]
    ]
    numbers = {topic.id: number for number, topic in enumerate(topics, 1)}
    labels = [
        {"x": x, "y": y, "z": z, "text": str(numbers[topic.id]), "showarrow": False, "bgcolor": "#ffffffcc"}
        for topic, (x, y, z) in zip(placed[:MAX_LABELS], centres.tolist(), strict=False)
    ]
    # Only nearness means anything here, so the axes have no figures.
    scale = {"range": [-1.35, 1.35], "title": {"text": ""}, "showticklabels": False, "showspikes": False}
    # Facing the side where most topics are, they overlap least.
    eye = dict(zip("xyz", (1.5 * unit(centres.sum(axis=0, keepdims=True) + 0.1))[0].tolist(), strict=True))
    scene = {
        **{f"{name}axis": scale | {"zeroline": False} for name in "xyz"},
        "annotations": labels,
        "aspectmode": "cube",
        "camera": {"eye": eye},
    }
    return figure(spheres(centres, radii, seconds), names, *rays, height=400, scene=scene, showlegend=False)


def spheres(centres: np.ndarray, radii: np.ndarray, seconds: np.ndarray) -> dict[str, Any]:
    """pages_js/spheres.ts makes them a mesh."""
    unit_s, unit_name = figures.time_unit(seconds.max(initial=0))
    return {
        "type": "spheres",
        "centres": centres.round(3).tolist(),
        "radii": radii.round(3).tolist(),
        "intensity": (seconds / unit_s).round(1).tolist(),
        "cmin": 0,
        "cmax": max(seconds.max(initial=0) / unit_s, 1),
        "colorscale": [[0, "#d5e3ee"], *charts.SEQUENTIAL[1:]],
        "colorbar": colour_bar("", orientation="h", len=0.8, y=0, yanchor="top")
        | {"title": {"text": f"{unit_name} of focus", "side": "bottom"}},
        "lighting": {"ambient": 0.75, "diffuse": 0.45},
        "hoverinfo": "skip",
    }


def coordinates(points: np.ndarray) -> dict[str, list[float]]:
    return dict(zip("xyz", points.round(3).T.tolist(), strict=True))
