"""Webcam gaze as the recording type that lab gaze has."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.recording import Blinks, EyeSamples, GazeRecording, Samples, Screen, Trial
from analytics.gaze.webcam.fixations import find_fixations
from analytics.gaze.webcam.quality import max_error_px
from analytics.visit import Visit, intervals
from analytics.visit.wire import Rows, Table

CAMERA_OFF, TRACKING, NO_FACE, PAUSED = range(4)
CSS_PX_PER_DEG = 96 * 28 * np.pi / 180  # CSS defines its pixel as 1/96 inch seen from 28 inches


def webcam_recording(
    samples: Rows | Floats, camera_on_ms: Rows | Floats, size_px: tuple[float, float], error_px: float | None
) -> GazeRecording:
    """`samples` is (n, 3): ms, x, y, in order of time. Each (start, end) of `camera_on_ms` is a trial."""
    t_ms, x, y = np.array(samples, float).reshape(-1, 3).T.copy()
    return GazeRecording(
        format="webcam",
        unit="px",
        device_class="webcam",
        samples=Samples(t_ms, {"combined": EyeSamples(x, y, np.full(len(t_ms), np.nan))}),
        fixations=find_fixations(t_ms, x, y),
        trials=tuple(Trial(str(n), *span) for n, span in enumerate(np.asarray(camera_on_ms).tolist(), 1)),
        screen=_screen(size_px),
        accuracy_px=error_px,
        accuracy_deg=None if error_px is None else error_px / CSS_PX_PER_DEG,
    )


def recording_of_visit(visit: Visit) -> GazeRecording | None:
    """In the viewport's pixels, on the visit's clock. None if the camera never tracked."""
    states, viewports = visit.tables[Table.CAMERA], visit.tables[Table.VIEWPORT]
    size_px = tuple(viewports[-1, 1:3].tolist()) if len(viewports) else (0, 0)
    is_on = np.isin(states[:, 1], (TRACKING, NO_FACE))
    # A reader who calibrates again after a rough start keeps the good part.
    is_accurate = is_on & (states[:, 2] <= max_error_px(_screen(size_px)))
    kept = is_accurate if is_accurate.any() else is_on
    ends_ms = np.append(states[1:, 0], visit.duration_ms)[: len(states)]
    on_ms = intervals.intersection(visit.visible, intervals.union(states[kept, 0], ends_ms[kept]))
    if not len(on_ms):
        return None

    error_px = float(np.average(states[kept, 2], weights=np.maximum(0, ends_ms - states[:, 0])[kept]))
    samples, blinks = (
        rows[intervals.contains(on_ms, rows[:, 0])]
        for rows in (visit.tables[Table.GAZE], visit.tables[Table.BLINKS])
    )
    recording = webcam_recording(samples, on_ms, size_px, error_px)
    return replace(recording, blinks=Blinks.of(blinks[:, 0] - blinks[:, 1], duration_ms=blinks[:, 1]))


def _screen(size_px: tuple[float, float]) -> Screen:
    return Screen(*size_px, px_per_deg_x=CSS_PX_PER_DEG, px_per_deg_y=CSS_PX_PER_DEG)
