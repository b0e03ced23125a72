"""Webcam gaze, stored apart from pointer results: it has its own consent, and never feeds interests."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.visit import Visit as Recording
from readsense_site.courses.blocks import NO_BLOCK
from readsense_site.results.models import VisitResult
from readsense_site.results.tally import Tally, add_up

LAYER = "gaze"


def gaze_fields(recording: Recording, block_ids: Sequence[int]) -> dict[str, object]:
    """For a VisitResult. Rate and error are weighted by tracked time, so that they add up like the rest."""
    gaze = analyse_gaze(recording) if settings.CAMERA_ALLOWED else None
    if gaze is None:
        return {}
    quality = gaze.quality
    tally, totals = Tally(), {"poor_visits": 1.0}
    if quality.is_usable:
        tally = Tally(np.array(block_ids, np.int64), {LAYER: gaze.heat.astype(np.float32)})
        totals = {
            "visits": 1,
            "tracked_s": quality.tracked_s,
            "error_px_s": (quality.error_px or 0) * quality.tracked_s,
            "rate_hz_s": (quality.rate_hz or 0) * quality.tracked_s,
        }
    tally.totals = {name: np.array(total, float) for name, total in totals.items()}
    kept = tally.over(pk for pk in tally.block_ids.tolist() if pk != NO_BLOCK)
    return {"gaze_quality": asdict(quality), "gaze_tally": kept.to_bytes()}


def add_up_gaze(results: QuerySet[VisitResult], layers: Iterable[str] = (LAYER,)) -> Tally:
    """The caller has checked consent. `readers` counts those with a usable visit."""
    recorded = results.filter(gaze_tally__isnull=False).order_by("pk")
    readers = set()

    def tallies() -> Iterable[Tally]:
        for reader, stored in recorded.values_list("visit__enrolment", "gaze_tally").iterator(chunk_size=100):
            tally = Tally.from_bytes(stored or b"", only=tuple(layers))
            if "visits" in tally.totals:
                readers.add(reader)
            yield tally

    total = add_up(tallies())
    total.totals["readers"] = np.array(len(readers))
    return total
