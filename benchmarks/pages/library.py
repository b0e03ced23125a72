"""Each of the library's public names, on a small and a large simulated input."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from analytics.estimators import MTJLRegressor
from analytics.formats import read_gaze, read_gradebook, read_nirs
from analytics.gaze import assign_lines, label_samples
from analytics.nirs import haemoglobin, iceemdan
from analytics.pointer import block_dwell
from analytics.visit import Visit
from benchmarks.pages import inputs

# How many times the small input the large one is.
SCALES = {"small": 1, "large": 50}


def measure(seed: int) -> dict[str, float]:
    """In seconds. Each name's first call, which loads its libraries and kernels, is also given."""
    times_s = {}
    with tempfile.TemporaryDirectory() as folder:
        files = inputs.simulated_files(Path(folder), seed)
        for size in SCALES:
            for name, call in calls(size, files, np.random.default_rng(seed)).items():
                if size == "small":
                    times_s[f"{name}, first call"] = seconds(call)
                times_s[name] = seconds(call)
    return times_s


def seconds(call: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    call()
    return time.perf_counter() - began_s


def calls(size: str, files: dict[str, Path], random: np.random.Generator) -> dict[str, Callable[[], object]]:
    scale = SCALES[size]
    asc, snirf, table = (files[f"{size}.{ending}"] for ending in ("asc", "snirf", "csv"))
    recording = read_nirs(snirf)

    t_ms = np.arange(3000 * scale) * 20
    pointer = np.column_stack([t_ms, (400 + random.normal(0, 3, (len(t_ms), 2)).cumsum(axis=0)) % 700])
    boxes = np.array([[100, 120 * block, 800, 120 * block + 100] for block in range(10 * scale)])
    scroll = np.column_stack([t_ms[::100], np.linspace(0, boxes[-1, 1], len(t_ms[::100]))])

    def visit() -> Visit:
        return Visit.from_arrays(pointer, scroll, boxes, (1280, 720), int(t_ms[-1]))

    stays = np.repeat(random.uniform(-10, 10, (240 * scale, 2)), 250, axis=0)
    x_deg, y_deg = (stays + random.normal(0, 0.02, stays.shape)).T
    words = np.array(
        [[80 * at, 50 * line, 80 * at + 80, 50 * line + 50] for line in range(2 * scale) for at in range(12)]
    )
    x, y = (words[:, :2] + [30, 25] + random.normal(0, 7, (len(words), 2))).T
    signals = random.normal(size=(2 * scale, 600)).cumsum(axis=1)
    features = random.normal(size=(20 * scale, 40, 16))
    labels = features[:, :, 0].mean(axis=1) + random.normal(0, 0.1, len(features))
    return {
        inputs.label(asc, "read_gaze"): lambda: read_gaze(asc),
        inputs.label(snirf, "read_nirs"): lambda: read_nirs(snirf),
        inputs.label(table, "read_gradebook"): lambda: read_gradebook(table),
        inputs.label(snirf, "haemoglobin"): lambda: haemoglobin(recording, ppf=6),
        f"Visit.from_arrays, {len(pointer):,} samples": visit,
        f"Visit.from_arrays and block_dwell, {len(pointer):,} samples": lambda: block_dwell(visit()),
        f"label_samples, {len(x_deg):,} samples": lambda: label_samples(np.arange(len(x_deg)), x_deg, y_deg),
        f"assign_lines, {len(x):,} fixations": lambda: assign_lines(x, y, np.full(len(x), 220), words),
        f"iceemdan, {len(signals)} signals of 600": lambda: iceemdan(signals, n_imfs=5),
        f"MTJLRegressor.fit, {len(features):,} people": lambda: MTJLRegressor().fit(features, labels),
    }
