"""Runs in the peers' own interpreter: one job, from JSON on standard input to JSON on standard output."""

import json
import logging
import sys
import time
from typing import Any

import numpy as np


def remodnav_labels(recording: dict[str, Any]) -> dict[str, Any]:
    from remodnav.clf import EyegazeClassifier

    logging.disable()
    rate_hz, count = recording["rate_hz"], len(recording["x"])
    samples = np.rec.fromarrays([recording["x"], recording["y"]], dtype=[("x", float), ("y", float)])
    ends = np.r_[
        : rate_hz // 25, count - rate_hz // 25 : count
    ]  # its smoothing fails on a loss at either end
    for values in samples["x"], samples["y"]:
        seen = np.flatnonzero(np.isfinite(values))
        values[ends] = np.interp(ends, seen, values[seen])
    began = time.process_time()
    classifier = EyegazeClassifier(px2deg=1.0, sampling_rate=rate_hz)
    # Its default window of 19 ms must come to an odd number of samples.
    window_s = (int(0.019 * rate_hz) // 2 * 2 + 1.01) / rate_hz
    events = classifier(classifier.preproc(samples, savgol_length=window_s))
    seconds = time.process_time() - began
    # Pictures do not move, so what it calls pursuit is counted in its favour, as fixation.
    names = {"FIXA": "fixation", "PURS": "fixation", "SACC": "saccade", "ISAC": "saccade"}
    labels = np.full(count, "other", dtype="U8")
    for event in events:
        first, after = (round(event[edge] * rate_hz) for edge in ("start_time", "end_time"))
        labels[first:after] = names.get(event["label"], "other")
    return {"labels": labels.tolist(), "seconds": seconds}


def pymovements_labels(recording: dict[str, Any]) -> dict[str, Any]:
    """I-VT for fixations and Engbert's method for saccades, at their default thresholds."""
    from pymovements.events import ivt, microsaccades
    from pymovements.transforms.numpy import pos2vel

    step_ms = round(1000 / recording["rate_hz"])
    positions = np.column_stack([recording["x"], recording["y"]])
    steps = np.arange(len(positions)) * step_ms
    began = time.process_time()
    velocities = pos2vel(positions, sampling_rate=recording["rate_hz"], method="smooth")
    found = {"fixation": ivt(velocities, steps), "saccade": microsaccades(velocities, steps)}
    seconds = time.process_time() - began
    labels = np.full(len(positions), "other", dtype="U8")
    for name, events in found.items():
        for onset, offset in events.frame.select("onset", "offset").iter_rows():
            labels[(steps >= onset) & (steps <= offset)] = name
    return {"labels": labels.tolist(), "seconds": seconds}


def eyekit_lines(trial: dict[str, Any]) -> dict[str, Any]:
    """By "slice", its best method here, which takes only the lines' heights from the text."""
    import eyekit

    middles = np.array(trial["middle_y"])
    text = eyekit.TextBlock(
        ["x"] * len(middles), position=(0, middles[0]), line_height=middles[1] - middles[0]
    )
    shift = text.midlines[0] - middles[0]
    points = enumerate(zip(trial["x"], trial["y"], strict=True))
    fixations = eyekit.FixationSequence([(x, y + shift, 2 * n, 2 * n + 1) for n, (x, y) in points])
    began = time.process_time()
    fixations.snap_to_lines(text, method="slice")
    seconds = time.process_time() - began
    return {"lines": [int(np.abs(middles + shift - f.y).argmin()) for f in fixations], "seconds": seconds}


if __name__ == "__main__":
    job = {"remodnav": remodnav_labels, "pymovements": pymovements_labels, "eyekit": eyekit_lines}[
        sys.argv[1]
    ]
    print(json.dumps([job(item) for item in json.load(sys.stdin)]))
