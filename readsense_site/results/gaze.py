"""Webcam gaze, stored apart from pointer results: it has its own consent, and never feeds interests."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.visit import Visit as Recording
from readsense_site.courses.blocks import NO_BLOCK
from readsense_site.results.models import VisitResult
from readsense_site.results.tally import Stored, Tally, add_up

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


def add_up_gaze(results: QuerySet[VisitResult], layers: Collection[str] = (LAYER,)) -> Tally:
    """The caller has checked consent. `readers` counts those with a usable visit, in all and per block."""
    recorded = results.filter(gaze_tally__isnull=False).order_by("visit__enrolment", "pk")
    rows = recorded.values_list("visit__enrolment", "gaze_tally").iterator(chunk_size=100)

    def one_reader(visits: Iterable[tuple[int, Stored | None]]) -> Tally:
        tally = add_up(Tally.from_bytes(stored or b"", only=layers) for _, stored in visits)
        tally.per_block["readers"] = np.ones(len(tally.block_ids), np.int32)
        tally.totals["readers"] = np.array(int("visits" in tally.totals))
        return tally

    return add_up(one_reader(visits) for _, visits in groupby(rows, itemgetter(0)))
