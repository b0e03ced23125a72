"""AdSERP trials: cursor, scrolling and eye-tracker fixations, recorded together on search-result pages."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analytics.visit import Visit

WINDOW_HEIGHT_PX = 1024


@dataclass(frozen=True)
class Trial:
    participant: str
    visit: Visit
    gaze_s: NDArray[np.float64]  # per block


def read_trial(path: Path) -> Trial:
    trial = json.loads(path.read_text())
    pointer, scroll, offset = [], [], 0.0
    for t_ms, kind, x, unscaled_y in trial["events"]:
        y = unscaled_y * trial["ratio_x"]
        if kind == "scroll":
            offset = y
            scroll.append((t_ms, offset))
        else:
            pointer.append((t_ms, x, y - offset))
    boxes = np.array([(b["x"], b["y"], b["x"] + b["w"], b["y"] + b["h"]) for b in trial["blocks"]])
    viewport = (trial["page_width"], WINDOW_HEIGHT_PX)
    visit = Visit.from_arrays(pointer, scroll, boxes, viewport, trial["duration_ms"])

    _, x, y, duration_ms = np.reshape(trial["fixations"], (-1, 4)).T
    left, top, right, bottom = boxes.T[:, :, None]
    inside = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    return Trial(trial["participant"], visit, inside @ duration_ms / 1000)
