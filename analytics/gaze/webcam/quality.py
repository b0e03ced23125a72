"""The quality gate: whether a webcam recording is good enough to count."""

from dataclasses import dataclass

import numpy as np

from analytics.gaze.recording import GazeRecording, Screen
from analytics.gaze.webcam.fixations import sample_durations_ms

MIN_RATE_HZ = 9.5  # a 10 Hz camera passes, with its jitter
MIN_CAMERA_S = 3
MIN_TRACKED_SHARE = 0.5
MIN_ON_SCREEN_SHARE = 0.5
MAX_REPEATED_SHARE = 0.9


@dataclass(frozen=True)
class Quality:
    rate_hz: float | None
    error_px: float | None
    tracked_s: float
    tracked_share: float  # of the time that the camera was on
    problems: tuple[str, ...]  # in an instructor's words

    @property
    def is_usable(self) -> bool:
        return not self.problems


def max_error_px(screen: Screen) -> float:
    """About four degrees; less in a small window, where always guessing its middle would do as well."""
    return min(200.0, float(np.hypot(screen.width_px or np.inf, screen.height_px or np.inf)) / 8)


def judge(recording: GazeRecording) -> Quality:
    screen, error_px, rate_hz = recording.screen, recording.accuracy_px, recording.rate_hz
    eyes = recording.samples.eyes["combined"]
    seen = np.isfinite(eyes.x) & np.isfinite(eyes.y)
    x, y = eyes.x[seen], eyes.y[seen]
    tracked_s = float(sample_durations_ms(recording.samples.t_ms[seen]).sum()) / 1000
    camera_s = sum(trial.end_ms - trial.start_ms for trial in recording.trials) / 1000
    tracked_share = min(1.0, tracked_s / camera_s) if camera_s else 0.0

    slack = error_px or 0
    right, bottom = (screen.width_px or np.inf) + slack, (screen.height_px or np.inf) + slack
    on_screen = np.count_nonzero((x >= -slack) & (x <= right) & (y >= -slack) & (y <= bottom))
    repeated = np.count_nonzero((np.diff(x) == 0) & (np.diff(y) == 0))
    is_slow = rate_hz is not None and rate_hz < MIN_RATE_HZ
    failures = {
        "its accuracy was not measured": error_px is None,
        "the calibration was too rough": slack > max_error_px(screen),
        "the camera was too slow": is_slow,
        "it is too short": camera_s < MIN_CAMERA_S,
        "the eyes were mostly out of view": (
            camera_s >= MIN_CAMERA_S and tracked_share < MIN_TRACKED_SHARE and not is_slow
        ),
        "gaze was mostly off the screen": on_screen < MIN_ON_SCREEN_SHARE * len(x),
        "the picture was frozen": repeated > MAX_REPEATED_SHARE * len(x),
    }
    problems = tuple(problem for problem, fails in failures.items() if fails)
    return Quality(rate_hz, error_px, tracked_s, tracked_share, problems)
