"""Turns a researcher's own cursor log into wire tables."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import as_floats
from analytics.errors import InputError
from analytics.visit.wire import COLUMNS, DOCUMENT_FRAME, MAX_BLOCKS, MAX_VALUE, MAX_VISIT_MS, Rows, Table


def tables_from_arrays(
    pointer: ArrayLike, scroll: ArrayLike, boxes: ArrayLike, viewport: ArrayLike, duration_ms: float
) -> dict[Table, Rows]:
    if not (isinstance(duration_ms, Real) and 0 <= duration_ms <= MAX_VISIT_MS):
        raise InputError(f"duration_ms must lie between 0 and {MAX_VISIT_MS:,}, but is {duration_ms!r}.")
    moves = _timed("pointer", _rows("pointer", pointer, "ms", "x", "y"), duration_ms)
    offsets = _timed("scroll", _rows("scroll", scroll, "ms", "offset"), duration_ms)
    corners = _rows("boxes", boxes, "left", "top", "right", "bottom")
    sizes = corners[:, 2:] - corners[:, :2]
    if len(corners) > MAX_BLOCKS:
        raise InputError(f"boxes has {len(corners):,} rows, and a visit may have {MAX_BLOCKS:,} blocks.")
    if (sizes < 0).any():
        row = (sizes < 0).any(axis=1).argmax()
        raise InputError(f"Box {row} ends before it begins: boxes are left, top, right, bottom.")
    screen = _numbers("viewport", viewport)
    if screen.shape != (2,) or (screen <= 0).any():
        raise InputError("viewport must be a width and a height, both above 0.")

    number = np.arange(len(corners))
    tables: dict[Table, Rows] = {table: np.empty((0, len(COLUMNS[table])), int) for table in Table}
    tables[Table.MOUSE] = moves
    tables[Table.SCROLL] = _columns(offsets[:, 0], DOCUMENT_FRAME, 0, offsets[:, 1])
    tables[Table.VIEWPORT] = np.array([[0, *screen, 0, 0, *screen, 100]])
    tables[Table.BOXES] = _columns(0, number, number, DOCUMENT_FRAME, *corners[:, :2].T, *sizes.T)
    return {table: np.ascontiguousarray(rows, np.int32) for table, rows in tables.items()}


def _columns(*columns: ArrayLike) -> Rows:
    return np.column_stack(np.broadcast_arrays(*columns))


def _numbers(name: str, given: ArrayLike) -> Rows:
    values = as_floats(name, given)
    if not np.isfinite(values).all():
        raise InputError(f"{name} holds NaN or infinity: leave those rows out.")
    if (np.abs(values) > MAX_VALUE // 2).any():
        raise InputError(f"{name} holds a huge value: give pixels, and ms since the visit began.")
    return np.rint(values).astype(np.int64)


def _rows(name: str, given: ArrayLike | None, *columns: str) -> Rows:
    rows = _numbers(name, [] if given is None else given)
    if rows.size == 0:
        return rows.reshape(0, len(columns))
    if rows.ndim != 2 or rows.shape[1] != len(columns):
        raise InputError(
            f"{name} must have the columns {', '.join(columns)}, but has the shape {rows.shape}."
        )
    return rows


def _timed(name: str, rows: Rows, duration_ms: float) -> Rows:
    """Sorted by time. A log may spill over either end of the visit, but must not miss it."""
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    if len(rows) and rows[0, 0] > 2 * duration_ms + 1000:
        raise InputError(f"{name} starts at {rows[0, 0]:,} ms, long after duration_ms: count from 0, in ms.")
    return rows
