"""One trial as reading: its events, placed in the text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Indices, Texts
from analytics.gaze.events import TrialEvents
from analytics.gaze.layout import Layout
from analytics.gaze.lines import STRAY, lines_in
from analytics.gaze.parameters import Direction
from analytics.gaze.recording import PAUSE_MS, Trial
from analytics.gaze.regressions import saccade_kinds


@dataclass(frozen=True)
class Reading:
    trial: Trial
    events: TrialEvents
    direction: Direction | None
    layout: Layout | None  # only if the fixations are in pixels too
    characters: int | None

    @cached_property
    def lines(self) -> Indices | None:
        fixations = self.events.fixations
        return lines_in(self.layout, fixations.x, fixations.y, fixations.duration_ms) if self.layout else None

    @cached_property
    def words(self) -> Indices:
        if self.layout is None or self.lines is None:
            return np.full(len(self.events.fixations), STRAY)
        return self.layout.words_at(self.events.fixations.x, self.lines)

    @cached_property
    def saccade_kinds(self) -> Texts:
        if self.direction is None:
            return np.full(len(self.events.saccades), "")
        return saccade_kinds(self.events, self.direction, self.lines)

    @cached_property
    def duration_ms(self) -> float:
        if signal := self.events.signal:
            steps = np.diff(signal.trace.t_ms)
            recorded_ms = steps[steps <= PAUSE_MS].sum() + signal.trace.step_ms
            if recorded_ms >= np.nansum(self.events.fixations.duration_ms):
                return float(min(recorded_ms, self.trial.end_ms - self.trial.start_ms))
        return self.trial.end_ms - self.trial.start_ms

    @property
    def pupil(self) -> Floats:
        """During fixations, since the lid shrinks it around a blink. Failing that, every sample's."""
        during_fixations, signal = self.events.fixations.pupil, self.events.signal
        return signal.pupil if signal and not np.isfinite(during_fixations).any() else during_fixations

    @property
    def saccade_velocities_deg_s(self) -> Floats:
        saccades = self.events.saccades
        return (
            1000 * saccades.amplitude_deg / np.where(saccades.duration_ms > 0, saccades.duration_ms, np.nan)
        )

    def count(self, kind: str) -> int:
        return int((self.saccade_kinds == kind).sum())
