"""A trial's text, scan path and heat map, as shapes for an SVG in screen pixels.

SVG rather than Plotly, since the words must grow and shrink with their boxes.
"""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.heat import fixation_heat
from readsense_site.lab.models import Stimulus

Box = tuple[float, float, float, float]  # left, top, width, height

UNIT_SIZE = 1000.0  # of a drawing whose positions are not pixels
DRAWN_WORDS = 5_000
NARROW_LETTERS = "iIjl.,:;!'’"
HEAT_COLUMNS = 320
# Yellow to dark red: lightness falls steadily, so it reads with any colour vision.
HEAT_COLOURS = np.array([[255, 237, 120, 0], [254, 200, 70, 150], [240, 110, 40, 175], [160, 10, 40, 190]])


@dataclass(frozen=True)
class Canvas:
    """What the scan path and the heat map share."""

    view: Box
    x: Floats  # of each fixation, in the view's units
    y: Floats
    words: list[dict[str, Any]]
    picture: Box | None
    frame: tuple[float, float] | None  # the screen's width and height, where no text gives a sense of place
    dot: float  # the radius of a fixation of 250 ms

    @property
    def label_size(self) -> float:
        return round(self.view[2] / 80, 1)

    @property
    def outside(self) -> int:
        left, top, width, height = self.view
        return int(
            ((self.x < left) | (self.x > left + width) | (self.y < top) | (self.y > top + height)).sum()
        )


def canvas(
    x: Floats,
    y: Floats,
    unit: str,
    boxes: Floats,
    words: list[str],
    stimulus: Stimulus,
    screen: dict[str, Any],
) -> Canvas:
    picture, size = None, None
    if unit in ("screen", "scene"):
        size = UNIT_SIZE, UNIT_SIZE * 0.625
    elif unit == "px" and screen.get("width_px") and screen.get("height_px"):
        size = screen["width_px"], screen["height_px"]
    if unit == "px":
        picture = picture_box(stimulus, screen)
    else:
        boxes, words = boxes[:0], []
        x_scale, y_scale = size or [UNIT_SIZE / (_spread(x, y) or 1)] * 2
        x, y = x * x_scale, y * y_scale
    corners = [boxes[:, :2], boxes[:, 2:]]
    if picture and not (len(boxes) and len(x)):  # Gaze is seen best close to the words
        corners.append(np.array([picture[:2], np.add(picture[:2], picture[2:])]))
    if frame := None if picture or len(boxes) else size:
        corners.append(np.array([(0, 0), frame]))
    view = _view(np.column_stack([x, y]), np.concatenate(corners), size)
    dot = view[2] / 100
    if len(boxes):
        dot = min(dot, float(np.median(boxes[:, 3] - boxes[:, 1])) / 2.5)
    return Canvas(view, x, y, word_shapes(boxes, words), picture, frame, round(max(dot, view[2] / 250), 2))


def picture_box(stimulus: Stimulus, screen: dict[str, Any]) -> Box | None:
    """At its own size in the middle of the screen, unless the researcher has placed it."""
    if (picture := stimulus.picture) is None:
        return None
    width = stimulus.picture_width_px or picture.width_px
    height = width * picture.height_px / picture.width_px
    left, top = stimulus.picture_left_px, stimulus.picture_top_px
    left = ((screen.get("width_px") or width) - width) / 2 if left is None else left
    top = ((screen.get("height_px") or height) - height) / 2 if top is None else top
    return left, top, width, height


def word_shapes(boxes: Floats, words: list[str]) -> list[dict[str, Any]]:
    """One type size for all, at which most words fit their box."""
    if not len(boxes):
        return []
    sizes = boxes[:, 2:] - boxes[:, :2]
    per_letter = sizes[:, 0] / np.array([len(word) + (len(word) > 1) or 1 for word in words])
    font = min(float(np.median(per_letter)) / 0.56, 0.8 * float(np.median(sizes[:, 1])))
    return [
        {"box": (*box[:2], *size), "x": box[0] + size[0] / 2, "y": box[1] + size[1] / 2, "text": word}
        | {"font": round(font, 1), "squeeze": size[0] * 0.94 if font * _width_em(word) > size[0] else None}
        for box, size, word in zip(boxes[:DRAWN_WORDS].tolist(), sizes.tolist(), words, strict=False)
    ]


def _width_em(word: str) -> float:
    return sum(0.3 if letter in NARROW_LETTERS else 0.6 for letter in word)


def _spread(x: Floats, y: Floats) -> float:
    return max((float(np.ptp(known)) for v in (x, y) if len(known := v[np.isfinite(v)])), default=0)


def _view(points: Floats, corners: Floats, screen_size: tuple[float, float] | None) -> Box:
    """Around the text and the fixations, but for any that are far off the screen."""
    points = points[np.isfinite(points).all(axis=1)]
    if screen_size:
        size = np.array(screen_size)
        near = (abs(points - size / 2) <= 0.6 * size).all(axis=1)
        points = points[near] if 2 * near.sum() > len(points) else points
    shown = np.concatenate([points, corners]) if len(points) + len(corners) else np.zeros((1, 2))
    low, high = shown.min(axis=0), shown.max(axis=0)
    width = max(high[0] - low[0], 1.6 * (high[1] - low[1]), 400) * 1.06
    height = max(high[1] - low[1] + 0.06 * width, 0.14 * width)
    left, top, width, height = np.round([*(low + high - [width, height]) / 2, width, height], 1).tolist()
    return left, top, width, height


def scan_path(drawn: Canvas, fixations: dict[str, Any], rows: range) -> dict[str, list[dict[str, Any]]]:
    """A dot's area grows with its duration."""
    dots: list[dict[str, Any]] = []
    steps = []
    for index in (index for index in rows if np.isfinite(drawn.x[index] + drawn.y[index])):
        duration_ms = float(np.nan_to_num(fixations["duration_ms"][index], nan=250))
        kinds = [kind for kind in ("regression", "return_sweep", "stray") if fixations[kind][index]]
        dot = {
            "number": index + 1,
            "x": round(float(drawn.x[index]), 1),
            "y": round(float(drawn.y[index]), 1),
            "radius": round(drawn.dot * min(max(duration_ms, 20) / 250, 16) ** 0.5, 1),
            "duration_ms": round(duration_ms),
            "text": fixations["text"][index],
            "area": str(fixations["area"][index]),
            "kinds": " ".join(kinds),
        }
        if dots:
            steps.append({"path": _step(dots[-1], dot), "kinds": dot["kinds"]})
        dots.append(dot)
    labelled = list({dot["area"]: dot for dot in reversed(dots) if dot["text"]}.values())
    return {"dots": dots, "steps": steps, "labelled": labelled}


def _step(start: dict[str, Any], end: dict[str, Any]) -> str:
    """A regression arches over the line, where it would otherwise lie on the forward steps."""
    x0, y0, x1, y1 = start["x"], start["y"], end["x"], end["y"]
    if "regression" not in end["kinds"]:
        return f"M{x0} {y0}L{x1} {y1}"
    rise = min(0.5 * abs(x1 - x0), 6 * end["radius"]) + 2 * end["radius"]
    return f"M{x0} {y0}Q{(x0 + x1) / 2:.1f} {min(y0, y1) - rise:.1f} {x1} {y1}"


def heat_map(drawn: Canvas, duration_ms: Floats) -> dict[str, Any]:
    """A PNG that covers the view, and the time at its hottest point."""
    from PIL import Image

    left, top, width, height = drawn.view
    x_edges = np.linspace(left, left + width, HEAT_COLUMNS + 1)
    y_edges = np.linspace(top, top + height, round(HEAT_COLUMNS * height / width) + 1)
    heat = fixation_heat(drawn.x, drawn.y, duration_ms, x_edges, y_edges, spread=1.7 * drawn.dot)
    stops = np.linspace(0, heat.max() or 1, len(HEAT_COLOURS))
    pixels = np.dstack([np.interp(heat, stops, channel) for channel in HEAT_COLOURS.T]).astype(np.uint8)
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
    return {
        "url": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        "peak_ms": heat.max(),
    }
