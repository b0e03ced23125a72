"""A student's visits, and one visit in detail."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from analytics.pointer import Pattern
from analytics.visit import BlockKind
from analytics.visit import Visit as Recording
from analytics.visit.replay import replay_data
from readsense_site.courses.access import may_see_results
from readsense_site.courses.blocks import find
from readsense_site.courses.models import Enrolment
from readsense_site.results.models import VisitResult
from readsense_site.results.reports.gaze import fixation_rows, visit_quality
from readsense_site.results.reports.wording import Wording
from readsense_site.results.tally import array_from_bytes


@dataclass
class VisitRow:
    """The gaze fields are null without webcam gaze. `gaze_problems` says why it is not usable."""

    id: int
    page_id: int
    page: str
    started_at: datetime
    reading_s: float
    progress: float
    gaze_is_usable: bool | None = None
    gaze_problems: str | None = None
    gaze_error_px: float | None = None
    gaze_rate_hz: float | None = None
    gaze_tracked_share: float | None = None


@dataclass
class Stretch:
    """A stretch of time with one pattern. `block_number` counts from 1, in the order that the visit had."""

    start_ms: int
    end_ms: int
    pattern: str
    block_id: int | None
    block_number: int | None


def visible_results(student: Enrolment, viewer: Enrolment) -> QuerySet[VisitResult]:
    """Newest first."""
    results = VisitResult.objects.filter(visit__enrolment=student, reading_s__gt=0).select_related(
        "visit__page", "visit__enrolment"
    )
    return results.order_by("-visit__started_at") if may_see_results(viewer, student) else results.none()


def visit_row(result: VisitResult, viewer: Enrolment) -> VisitRow:
    visit = result.visit
    row = (visit.pk, visit.page_id, str(visit.page), visit.started_at, result.reading_s, result.progress)
    gaze = visit_quality(result, viewer)
    if gaze is None:
        return VisitRow(*row)
    problems = " and ".join(gaze.problems)
    return VisitRow(*row, gaze.is_usable, problems, gaze.error_px, gaze.rate_hz, gaze.tracked_share)


def visit_rows(results: QuerySet[VisitResult], viewer: Enrolment) -> list[VisitRow]:
    return [
        visit_row(result, viewer) for result in results.defer("tally", "gaze_tally", "timeline", "layout")
    ]


def timeline(result: VisitResult) -> list[Stretch]:
    names = [pattern.name.lower() for pattern in Pattern]
    return [
        Stretch(
            start_ms,
            end_ms,
            names[pattern],
            *((result.layout[index][0], index + 1) if index >= 0 else (None, None)),
        )
        for start_ms, end_ms, pattern, index in array_from_bytes(result.timeline).tolist()
    ]


def replay(result: VisitResult, viewer: Enrolment) -> dict[str, Any]:
    recording = Recording.from_batches(result.visit.raw_batches())
    page, wording = result.visit.page, Wording(viewer)
    texts = {block.pk: wording.text(block) for block in page.blocks.exclude(text="")}
    return {
        **replay_data(recording),
        "texts": [texts.get(pk, "") for pk in find(page, recording.blocks)],
        "is_text": recording.block_is_text.tolist(),
        "is_heading": [block.kind == BlockKind.HEADING for block in recording.blocks],
        "timeline": array_from_bytes(result.timeline).tolist(),
        "fixations": [
            [row.start_ms, row.duration_ms, row.x_px, row.y_px] for row in fixation_rows(result, viewer)
        ],
        "gaze_error_px": visit_row(result, viewer).gaze_error_px,
        "pattern_labels": [pattern.label for pattern in Pattern],
    }
