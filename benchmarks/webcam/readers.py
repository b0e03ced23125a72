"""Real readers' webcam gaze (WebQAmGaze), through the server's fixations and quality gate."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from analytics.gaze.recording import GazeRecording
from analytics.gaze.webcam.quality import judge
from analytics.gaze.webcam.recording import webcam_recording


def read_recordings(folder: Path) -> Iterator[GazeRecording]:
    gaze = pl.read_csv(folder / "gaze.csv.gz").sort("t_ms")
    by_trial = gaze.partition_by("participant", "trial", as_dict=True)
    for trial in pl.read_csv(folder / "trials.csv.gz").iter_rows(named=True):
        samples = by_trial.get((trial["participant"], trial["trial"]), gaze[:0])["t_ms", "x", "y"].to_numpy()
        camera_on_ms = np.array([[0, trial["reading_time_ms"]]])
        size_px = trial["screen_x"], trial["screen_y"]
        yield webcam_recording(samples, camera_on_ms, size_px, trial["validation_offset_px"])


def gate(folder: Path) -> dict[str, float]:
    judged = [(recording, judge(recording)) for recording in read_recordings(folder)]
    for problem, count in Counter(p for _, quality in judged for p in quality.problems).most_common():
        print(f"{count:5} of {len(judged)} recordings: {problem}")
    kept = [recording for recording, quality in judged if quality.is_usable]
    durations_ms = np.concatenate([r.fixations.duration_ms for r in kept if r.fixations])
    return {
        "recordings": len(judged),
        "kept_share": round(len(kept) / len(judged), 3),
        "median_fixation_ms": float(np.median(durations_ms)),
    }
