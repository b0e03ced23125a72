"""Line assignment against the gold standard of Carr 2022, beside eyekit.

A fixation that the coders discarded is right only if it is called a stray, which eyekit's "slice" never does.
"""

from pathlib import Path
from typing import Any

import numpy as np

from analytics.gaze import assign_lines
from analytics.gaze.layout import Layout
from benchmarks.gaze.comparing import run_peer, timed
from benchmarks.gaze.datasets import carr_trials


def measure(data: Path) -> dict[str, Any]:
    trials = carr_trials(data)
    ours, seconds = timed(lambda: [assign_lines(t.x, t.y, t.duration_ms, t.word_boxes) for t in trials])
    peer = run_peer(
        "eyekit", [{"x": t.x, "y": t.y, "middle_y": Layout.of(t.word_boxes).middle_y} for t in trials]
    )
    figures: dict[str, Any] = {}
    for name, assigned in ("line", ours), ("line_eyekit", [result["lines"] for result in peer]):
        percent = [100 * float(np.mean(t.line == lines)) for t, lines in zip(trials, assigned, strict=True)]
        figures[f"{name}_accuracy_percent"] = round(float(np.mean(percent)), 2)
        figures[f"{name}_worst_trial_percent"] = round(min(percent), 2)
    called, discarded = np.concatenate(ours) < 0, np.concatenate([t.line for t in trials]) < 0
    return figures | {
        "strays": {
            "gold": int(discarded.sum()),
            "called": int(called.sum()),
            "both": int((called & discarded).sum()),
        },
        "line_seconds": round(seconds, 3),
        "line_eyekit_seconds": round(sum(result["seconds"] for result in peer), 3),
    }
