"""What a webcam would make of a simulated reader's eyes."""

from dataclasses import replace

import numpy as np

from analytics.gaze.webcam.recording import TRACKING
from analytics.simulation.visits import Habit, Reading, simulate_reading
from analytics.visit import Block
from analytics.visit.wire import Batch, Rows, Table, encode_batch

BLINK_EVERY_MS, BLINK_MS = 6_000, 150
DRIFT_MS = 10_000  # how long the estimate stays off in one direction
JITTER_SHARE = 0.4  # of the error; the rest is drift, which no averaging removes


def sample_batches() -> list[bytes]:
    """A short visit with pointer and gaze, to load the kernels with."""
    return list(map(encode_batch, with_webcam(simulate_reading([Block(words=30)], Habit.CAREFUL, 0), 0)))


def with_webcam(reading: Reading, seed: int, error_px: int = 90, rate_hz: float = 26) -> list[Batch]:
    """The reading's batches, with gaze that misses by `error_px` on average."""
    tables = _tables(reading.looks, np.random.default_rng(seed), error_px, rate_hz)

    def during(batch: Batch) -> dict[Table, Rows]:
        span_ms = batch.start_ms, batch.start_ms + batch.duration_ms
        own = {table: rows[slice(*np.searchsorted(rows[:, 0], span_ms))] for table, rows in tables.items()}
        return {table: rows for table, rows in own.items() if len(rows)}

    return [replace(batch, tables=batch.tables | during(batch)) for batch in reading.batches]


def _tables(looks: Rows, random: np.random.Generator, error_px: int, rate_hz: float) -> dict[Table, Rows]:
    if not len(looks):
        return {}
    end_ms = looks[-1, 1]
    t_ms = np.cumsum(random.uniform(800, 1200, int(end_ms * rate_hz / 1000)) / rate_hz)
    blinks_ms = np.sort(random.integers(BLINK_MS, end_ms + BLINK_MS, end_ms // BLINK_EVERY_MS))
    is_blink = np.searchsorted(blinks_ms, t_ms) < np.searchsorted(blinks_ms, t_ms + BLINK_MS)
    look = looks[(np.searchsorted(looks[:, 0], t_ms, side="right") - 1).clip(0)]
    # Between looks the eyes rest where they were, unless the reader has left.
    seen = ~is_blink & (t_ms < look[:, 1] + 2_000)

    drifts = random.normal(size=(int(t_ms.max(initial=0)) // DRIFT_MS + 1, 2))
    drift = drifts[(t_ms // DRIFT_MS).astype(int)] * np.sqrt(1 - JITTER_SHARE**2)
    miss = (drift + random.normal(0, JITTER_SHARE, drift.shape)) * error_px / np.sqrt(np.pi / 2)
    return {
        Table.GAZE: np.column_stack([t_ms, look[:, 2:4] + miss])[seen].round().astype(np.int64),
        Table.BLINKS: np.column_stack([blinks_ms, np.full(len(blinks_ms), BLINK_MS)]),
        Table.CAMERA: np.array([[0, TRACKING, error_px]]),
    }
