"""Cutting a recording into trials, and stretching each to one length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.nirs.cleaning import bridge_gaps
from analytics.nirs.concentration import Haemoglobin
from analytics.nirs.recording import Marker

TRIAL_SAMPLES = 1300
MIN_RECORDED_SAMPLES = 10
MAX_MISSING_SHARE = 0.5


@dataclass(frozen=True)
class TrialRule:
    """A trial runs from any `start` marker until `end`, else for `duration_s`, else as its marker says."""

    start: Sequence[str]
    end: str | None = None
    duration_s: float | None = None


@dataclass(frozen=True)
class Trial:
    number: int  # unusable trials are counted too, so that later ones still meet their answers
    marker: str
    start_s: float
    end_s: float
    problem: str = ""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def find_trials(
    markers: Sequence[Marker], time_s: np.ndarray, rule: TrialRule, first: int = 1
) -> list[Trial]:
    # Some exporters write each marker twice.
    starts = sorted({m.onset_s: m for m in markers if m.name in rule.start}.values(), key=lambda m: m.onset_s)
    ends_s = np.array([*sorted(m.onset_s for m in markers if m.name == rule.end), np.inf])
    step_s = (time_s[-1] - time_s[0]) / (time_s.size - 1)
    trials = []
    for index, (name, start_s, own_duration_s) in enumerate(starts):
        end_s, problem = start_s + (rule.duration_s or own_duration_s), ""
        if rule.end:
            end_s = float(ends_s[np.searchsorted(ends_s, start_s, "right")])
            if np.isinf(end_s) or (index + 1 < len(starts) and end_s > starts[index + 1].onset_s):
                end_s, problem = start_s, "no end marker"
        elif end_s <= start_s:
            problem = "no duration"
        if not problem and (start_s < time_s[0] - step_s or end_s > time_s[-1] + step_s):
            problem = "outside the recording"
        if not problem and np.ptp(np.searchsorted(time_s, [start_s, end_s])) < MIN_RECORDED_SAMPLES:
            problem = f"under {MIN_RECORDED_SAMPLES} samples"
        trials.append(Trial(first + index, name, start_s, end_s, problem))
    return trials


def stretch(haemoglobin: Haemoglobin, trial: Trial, samples: int = TRIAL_SAMPLES) -> np.ndarray:
    """(pairs, chromophores, samples) by linear interpolation. A series that is mostly missing is all NaN."""
    first, last = np.searchsorted(haemoglobin.time_s, [trial.start_s, trial.end_s])
    window = slice(max(first - 1, 0), last + 1)
    time_s, recorded = haemoglobin.time_s[window], haemoglobin.micromolar[..., window]
    wanted_s = np.linspace(trial.start_s, trial.end_s, samples)
    stretched = np.apply_along_axis(lambda row: np.interp(wanted_s, time_s, row), -1, bridge_gaps(recorded))
    stretched[(~np.isfinite(recorded)).mean(axis=-1) > MAX_MISSING_SHARE] = np.nan
    return stretched
