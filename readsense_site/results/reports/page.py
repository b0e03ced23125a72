"""One page, as read by the class or by one student."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from analytics.pointer import HEAT_LAYERS
from readsense_site.courses.blocks import NO_BLOCK
from readsense_site.courses.groups import viewed_group
from readsense_site.courses.models import Enrolment, Page
from readsense_site.results import gaze as stored_gaze
from readsense_site.results.classes import one_reader, summarise_page
from readsense_site.results.models import PageSummary, StudentPageSummary
from readsense_site.results.reports.behaviour import Behaviour, behaviour
from readsense_site.results.reports.gaze import GazeSummary, gaze_summary, student_gaze
from readsense_site.results.reports.wording import Wording
from readsense_site.results.tally import Tally


@dataclass
class BlockRow:
    """Means over the readers whose page had this block; `gaze_s` over those with usable webcam gaze."""

    id: int
    number: int
    kind: str
    words: int
    text: str
    topic: str
    seen_share: float
    dwell_s: float
    focus_s: float
    in_view_s: float
    dwell_s_per_word: float | None
    gaze_s: float | None


@dataclass
class PageReport:
    """`heat` maps a layer and a block id to 64 cells, per reader: along the text, or 8 by 8 over a figure."""

    readers: int
    blocks: list[BlockRow]
    heat: dict[str, dict[int, list[float]]]
    behaviour: Behaviour
    gaze: GazeSummary | None


@dataclass
class ReadingRow:
    """One student on one page."""

    student_id: int
    student: str
    page_id: int
    page: str
    visits: int
    reading_s: float
    progress: float
    last_read_at: datetime


def page_summary(page: Page, viewer: Enrolment) -> PageSummary:
    """None is stored between a withdrawal and its job."""
    group = viewed_group(viewer)
    return page.summaries.filter(section=group.section_id).first() or summarise_page(page, group)


def class_report(summary: PageSummary, viewer: Enrolment) -> PageReport:
    """Before anyone has read the page, its blocks are those of its snapshot."""
    layout = summary.layout or summary.page.written_block_ids()
    gaze = Tally.from_bytes(summary.gaze_tally) if summary.gaze_tally and settings.CAMERA_ALLOWED else Tally()
    return report(
        summary.page, layout, Tally.from_bytes(summary.tally), gaze, summary.readers, Wording(viewer)
    )


def reading_report(summary: StudentPageSummary, viewer: Enrolment) -> PageReport:
    layout = [pk for pk, _ in summary.layout if pk != NO_BLOCK]
    gaze = student_gaze(summary.enrolment, viewer, summary.page_id)
    return report(summary.page, layout, one_reader(summary.tally), gaze, 1, Wording(viewer))


def report(
    page: Page, layout: Sequence[int], tally: Tally, gaze: Tally, readers: int, wording: Wording
) -> PageReport:
    stored = {block.pk: block for block in page.blocks.all()}
    topics = wording.topic_names()
    tally = per_reader(tally, readers)
    in_order = tally.over(layout).per_block
    names = ("seen_by", "dwell_s", "focus_s", "in_view_s")
    means = np.array([in_order.get(name, np.zeros(len(layout))) for name in names])
    webcam = gaze_summary(gaze)
    gaze_heat = (
        warm_cells(per_reader(gaze, webcam.readers), stored_gaze.LAYER) if webcam and webcam.readers else None
    )
    rows = [
        BlockRow(
            block.pk,
            number,
            block.kind_name,
            block.words,
            wording.text(block),
            topics.get(block.topic_id, ""),
            seen_share,
            dwell_s,
            focus_s,
            in_view_s,
            dwell_s / block.words if block.words else None,
            None if gaze_heat is None else sum(gaze_heat.get(block.pk, [0.0])),
        )
        for number, (block, (seen_share, dwell_s, focus_s, in_view_s)) in enumerate(
            zip([stored[pk] for pk in layout], means.T.tolist(), strict=True), 1
        )
    ]
    heat = {layer: warm_cells(tally, layer) for layer in HEAT_LAYERS if layer in tally.per_block}
    if gaze_heat is not None:
        heat[stored_gaze.LAYER] = gaze_heat
    return PageReport(readers, rows, heat, behaviour(tally), webcam)


def per_reader(tally: Tally, readers: int) -> Tally:
    """Those who came before a paragraph was added or edited never had it, so they did not skip it."""
    counts = tally.per_block.get("readers", readers)
    means = {name: (sums.T.astype(float) / counts).T for name, sums in tally.per_block.items()}
    return Tally(tally.block_ids, means, tally.totals)


def warm_cells(tally: Tally, layer: str) -> dict[int, list[float]]:
    cells = tally.per_block[layer].round(5)
    warm = cells.any(axis=1)
    return dict(zip(tally.block_ids[warm].tolist(), cells[warm].tolist(), strict=True))


def reading_rows(summaries: QuerySet[StudentPageSummary]) -> list[ReadingRow]:
    light = summaries.select_related("enrolment__person", "page").defer("tally", "layout", "daily_s")
    return [
        ReadingRow(
            each.enrolment_id,
            str(each.enrolment),
            each.page_id,
            str(each.page),
            each.visits,
            each.reading_s,
            each.progress,
            each.last_read_at,
        )
        for each in light.order_by("page", "enrolment__person__name", "pk")
    ]


def reader_rows(page: Page, viewer: Enrolment) -> list[ReadingRow]:
    return reading_rows(page.student_summaries.filter(enrolment__in=viewed_group(viewer).sharing))
