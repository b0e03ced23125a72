"""All that is derived from one visit's webcam gaze. None of it feeds interests or attention."""

from dataclasses import dataclass

from analytics.arrays import Floats
from analytics.gaze.recording import Fixations
from analytics.gaze.webcam.heat import fixation_heat
from analytics.gaze.webcam.quality import Quality, judge
from analytics.gaze.webcam.recording import recording_of_visit
from analytics.visit import Visit

METHOD_VERSION = 1  # raise it when results change, and stored ones are made again


@dataclass(frozen=True, eq=False)
class GazeAnalysis:
    """A recording that fails the quality gate has no fixations, and no heat."""

    quality: Quality
    fixations: Fixations  # in the viewport
    heat: Floats  # (blocks, 64) seconds

    @property
    def block_s(self) -> Floats:
        return self.heat.sum(axis=1)


def analyse_gaze(visit: Visit) -> GazeAnalysis | None:
    """None if the camera never tracked."""
    recording = recording_of_visit(visit)
    if recording is None:
        return None
    quality = judge(recording)
    fixations = recording.fixations if quality.is_usable and recording.fixations else Fixations.of()
    return GazeAnalysis(quality, fixations, fixation_heat(visit, fixations, quality.error_px or 0))
