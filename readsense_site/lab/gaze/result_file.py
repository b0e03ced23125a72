"""A result's file: a NumPy archive of its tables, as Parquet, and of the arrays that a trial's page draws."""

import io
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from analytics.gaze.geometry import to_pixels
from analytics.gaze.recording import Unit
from readsense_site.lab.models import GazeResult

if TYPE_CHECKING:
    import polars as pl

    from analytics.gaze import Analysis
    from analytics.gaze.reading import Reading

TABLES = ("trials", "words", "fixations", "saccades", "blinks")
SIGNAL_POINTS = 6_000
LONG_SIGNAL_STEP_MS = 10


def write(analysis: "Analysis", unit: Unit, file: IO[bytes]) -> None:
    """`unit` is that of the samples."""
    arrays: dict[str, Any] = {}
    for name in TABLES:
        getattr(analysis, name).write_parquet(parquet := io.BytesIO())
        arrays[name] = np.frombuffer(parquet.getbuffer(), np.uint8)
    for index, reading in enumerate(analysis.readings):
        arrays |= {f"signal/{index}": _signal(reading, analysis, unit), f"areas/{index}": _areas(reading)}
    np.savez(file, allow_pickle=False, **arrays)


def _signal(reading: "Reading", analysis: "Analysis", unit: Unit) -> NDArray[np.float32]:
    """Rows of seconds into the trial, x, y and pupil size, thinned to what a plot can show."""
    if (signal := reading.events.signal) is None:
        return np.empty((4, 0), np.float32)
    trace = signal.trace
    # A long trial is shown a part at a time, so it keeps more.
    stride = max(
        1, min(-(-len(trace.t_ms) // SIGNAL_POINTS), int(LONG_SIGNAL_STEP_MS / (trace.step_ms or 1)))
    )
    rows = np.array([trace.t_ms, trace.x, trace.y, signal.pupil])[:, ::stride]
    rows[0] = (rows[0] - reading.trial.start_ms) / 1000
    if unit != reading.events.unit:  # Samples and fixations share the plot's axes
        in_pixels = reading.events.unit == "px" and to_pixels(rows[1], rows[2], unit, analysis.screen)
        rows[1:3] = in_pixels or np.nan
    rows[1:, np.flatnonzero(~trace.adjoins_next[:-1]) // stride] = np.nan  # No line across a pause
    return rows.astype(np.float32)


def _areas(reading: "Reading") -> NDArray[np.float32]:
    """For each fixation, the number and box of the interest area that the vendor's report puts it in."""
    found = reading.events.fixations
    columns = [found.area_id, found.area_left, found.area_top, found.area_right, found.area_bottom]
    return np.array(columns, np.float32)


def read_table(result: GazeResult, name: str) -> "pl.DataFrame":
    import polars as pl

    return pl.read_parquet(read_arrays(result, name)[0].tobytes())


def read_arrays(result: GazeResult, *names: str) -> list[NDArray[Any]]:
    with result.file.storage.open(result.file.name) as file, np.lib.npyio.NpzFile(file) as archive:
        return [archive[name] for name in names]
