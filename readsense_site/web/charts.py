"""Plotly figures as plain dictionaries, which take microseconds where `plotly.graph_objects` takes 50 ms.

The shared look is applied in pages_js/charts.ts.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.text import Truncator
from numpy.typing import ArrayLike

Figure = dict[str, Any]

# Okabe and Ito's palette, which stays distinct with any colour vision.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#b8c0c8",
)
INK, SLATE = "#1b2733", "#566573"
SEQUENTIAL = [[0, "#f1f6fa"], [0.4, "#7db8de"], [1, "#08306b"]]


def plain(text: str, max_characters: int = 60) -> str:
    """Users' text for a label. Plotly would otherwise read tags and links in it."""
    short = text if len(text) <= max_characters else Truncator(text).chars(max_characters)
    return html.escape(short, quote=False)


def numbers(values: ArrayLike) -> list[float | None]:
    """To six digits of the largest, and fit for JSON, which has no NaN."""
    known = np.isfinite(floats := np.asarray(values, float))
    largest = np.abs(floats[known]).max(initial=1e-12)
    rounded = floats.round(5 - int(np.floor(np.log10(largest)))).astype(object)
    rounded[~known] = None
    return rounded.tolist()


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def named_axis(names: Sequence[str], max_characters: int = 28, **options: Any) -> dict[str, Any]:
    """An axis over positions 0, 1, 2... Unlike a category axis, it keeps equal names apart."""
    labels = [plain(name, max_characters) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": False, **options}


def figure(*traces: dict[str, Any], height: int = 300, **layout: Any) -> Figure:
    return {"data": list(traces), "layout": {"height": height, **layout}}


def colour_bar(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0, **options}
