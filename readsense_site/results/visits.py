"""A visit's batches become its result."""

from datetime import timedelta

import numpy as np
from django.conf import settings

from analytics import pointer
from analytics.gaze.webcam import analysis as webcam
from analytics.pointer import HEAT_LAYERS, VisitAnalysis, analyse_visit
from analytics.visit import Visit as Recording
from readsense_site.courses.blocks import NO_BLOCK, block_ids
from readsense_site.results.gaze import gaze_fields
from readsense_site.results.models import VisitResult
from readsense_site.results.tally import Array, Tally, array_to_bytes
from readsense_site.tracking.models import Visit

# Each part only ever rises, so their sum changes whenever either does. The sign tells whether gaze is
# analysed, so that turning the camera off or on has results made again.
METHOD_VERSION = (pointer.METHOD_VERSION + webcam.METHOD_VERSION) * (1 if settings.CAMERA_ALLOWED else -1)
# Less than this on the screen is a flick past, which does not count as having got there.
SEEN_S = 0.5


def analyse(visit: Visit) -> VisitResult:
    """Unsaved. The revision was read before the batches, so any that arrive meanwhile cause a rerun."""
    recording = Recording.from_batches(visit.raw_batches())
    analysis = analyse_visit(recording)
    ids = block_ids(visit.page, recording.blocks)
    per_block = {
        "dwell_s": analysis.dwell_s,
        "focus_s": analysis.focus_s,
        "in_view_s": analysis.in_view_s,
        **dict(zip(HEAT_LAYERS, analysis.heat, strict=True)),
    }
    totals = {"pattern_s": analysis.pattern_s, "attention": analysis.attention}
    tally = Tally(np.array(ids, np.int64), per_block, totals).over(pk for pk in ids if pk != NO_BLOCK)
    return VisitResult(
        visit=visit,
        input_revision=visit.revision,
        method_version=METHOD_VERSION,
        ended_at=visit.started_at + timedelta(milliseconds=recording.duration_ms),
        reading_s=analysis.reading_s,
        progress=progress(analysis, np.array([max(block.words, 1) for block in recording.blocks])),
        layout=[[pk, block.text_hash] for pk, block in zip(ids, recording.blocks, strict=True)],
        tally=tally.to_bytes(),
        timeline=array_to_bytes(analysis.timeline),
        **gaze_fields(recording, ids),
    )


def furthest_block(in_view_s: Array, dwell_s: Array) -> int:
    """The index of the last block seen, or -1. A fixed footer is in view, but gets no dwell."""
    return int(np.flatnonzero((in_view_s >= SEEN_S) & (dwell_s > 0)).max(initial=-1))


def progress(analysis: VisitAnalysis, words: Array) -> float:
    """The share of words up to the furthest one seen."""
    last = furthest_block(analysis.in_view_s, analysis.dwell_s)
    if last < 0:
        return 0.0
    cells_s = analysis.heat[HEAT_LAYERS.index("view"), last]
    share_of_last = (np.flatnonzero(cells_s >= SEEN_S).max(initial=-1) + 1) / len(cells_s)
    return float((words[:last].sum() + share_of_last * words[last]) / words.sum())
