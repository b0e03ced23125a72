"""Webcam gaze and its quality: over many visits, and fixation by fixation in one."""

from dataclasses import dataclass

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.gaze.webcam.quality import Quality
from analytics.visit import Visit as Recording
from readsense_site.courses.access import may_see_gaze
from readsense_site.courses.blocks import NO_BLOCK, find
from readsense_site.courses.models import Enrolment
from readsense_site.results.gaze import add_up_gaze
from readsense_site.results.models import VisitResult
from readsense_site.results.tally import Tally

LINE_PX = 25


@dataclass
class GazeSummary:
    """`poor_visits` failed the quality gate, and count in none of the other figures."""

    readers: int
    visits: int
    poor_visits: int
    tracked_s: float
    error_px: float | None
    rate_hz: float | None

    @property
    def error_lines(self) -> int:
        return max(2, round((self.error_px or 0) / LINE_PX))


@dataclass
class FixationRow:
    """In the reader's window. The block is the one under the point, which may be off by the visit's error."""

    start_ms: int
    duration_ms: int
    x_px: int
    y_px: int
    block_id: int | None


def gaze_summary(tally: Tally) -> GazeSummary | None:
    names = ("readers", "visits", "poor_visits", "tracked_s", "error_px_s", "rate_hz_s")
    readers, visits, poor_visits, tracked_s, *weighted = (float(tally.totals.get(name, 0)) for name in names)
    error_px, rate_hz = (total / tracked_s if tracked_s else None for total in weighted)
    summary = GazeSummary(int(readers), int(visits), int(poor_visits), tracked_s, error_px, rate_hz)
    return summary if visits or poor_visits else None


def student_gaze(student: Enrolment, viewer: Enrolment, page_id: int | None = None) -> Tally:
    """Over the whole course, only the totals."""
    if not may_see_gaze(viewer, student):
        return Tally()
    results = VisitResult.objects.filter(visit__enrolment=student)
    return add_up_gaze(results.filter(visit__page=page_id)) if page_id else add_up_gaze(results, layers=())


def visit_quality(result: VisitResult, viewer: Enrolment) -> Quality | None:
    is_shown = result.gaze_quality and may_see_gaze(viewer, result.visit.enrolment)
    return Quality(**(result.gaze_quality or {})) if is_shown else None


def fixation_rows(result: VisitResult, viewer: Enrolment) -> list[FixationRow]:
    """Empty for a visit whose gaze is absent, hidden or too poor."""
    if not visit_quality(result, viewer):
        return []
    recording = Recording.from_batches(result.visit.raw_batches())
    gaze = analyse_gaze(recording)
    if gaze is None:
        return []
    found = gaze.fixations
    blocks = recording.locate(found.start_ms + found.duration_ms / 2, found.x, found.y).block
    ids = {index: pk for index, pk in enumerate(find(result.visit.page, recording.blocks)) if pk != NO_BLOCK}
    rows = zip(found.start_ms, found.duration_ms, found.x, found.y, blocks.tolist(), strict=True)
    return [
        FixationRow(round(start_ms), round(duration_ms), round(x), round(y), ids.get(block))
        for start_ms, duration_ms, x, y, block in rows
    ]
