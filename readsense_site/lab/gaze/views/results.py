from statistics import median
from types import SimpleNamespace
from typing import Any, cast

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from analytics.gaze.indicators import INDICATORS, UNDERSTANDING_FEATURES, Indicator
from readsense_site.lab.access import own_study, recordings_of
from readsense_site.lab.gaze import GAZE, downloads, figures, reports
from readsense_site.lab.gaze.forms import DETECTORS
from readsense_site.lab.models import GazeResult, Trial
from readsense_site.lab.progress import progress
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.listing import listing, paged
from readsense_site.web.live import render_live

SHOWN = (*INDICATORS, *UNDERSTANDING_FEATURES)
PATH_FIXATIONS = 400
TABLE_WORDS = 1_000


def indicators(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        results = list(reports.results_of(study))
        readers = reports.readers(results)
        rows = [_row(reader.means, code=reader.participant.code, reader=reader) for reader in readers]
        chosen = _chosen(request, rows)
        compared = reports.comparable(results, chosen.name)
        means = reports.means_of(compared, chosen.name)
        codes, values = sorted(means, key=means.__getitem__), sorted(means.values())
        return {
            "study": study,
            "progress": progress(study),
            "measures": SHOWN,
            "chosen": chosen,
            "spread": values and _spread(codes, values),
            "left_out": sum(chosen.name in result.means for result in results) - len(compared),
            "figure": figures.dots(codes, values, chosen, "Participants", values),
            "listing": listing(request, rows, ["code", *(measure.name for measure in SHOWN)]),
            "has_results": bool(rows),
            "unavailable": reports.unavailable(results),
        }

    return render_live(request, "lab/gaze/indicators.html", study.revision, context)


def recording_page(request: SignedInRequest, study_id: int, recording_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    recording = get_object_or_404(recordings_of(study, GAZE).select_related("upload"), pk=recording_id)

    def context() -> dict[str, Any]:
        result = GazeResult.objects.filter(recording=recording).first()
        if result is None:
            return {"study": study, "recording": recording}
        trials = list(
            result.trials.select_related("stimulus__word_boxes").defer("stimulus__word_boxes__boxes")
        )
        rows = [_row(trial.row, trial=trial) for trial in trials]
        chosen = _chosen(request, rows)
        names, values = [trial.name for trial in trials], [trial.row[chosen.name] for trial in trials]
        compared = reports.comparable(list(reports.results_of(study)), chosen.name, result.pupil_unit)
        return {
            "study": study,
            "recording": recording,
            "result": result,
            "detector": DETECTORS[result.parameters["detector"]],
            "directions": sorted(
                {(t.row["direction"], t.row["direction_from"]) for t in trials if t.row["direction"]}
            ),
            "means": reports.pooled_means([result]),
            "measures": SHOWN,
            "chosen": chosen,
            "figure": figures.dots(
                names, values, chosen, "Trials", list(reports.means_of(compared, chosen.name).values())
            ),
            "listing": paged(request, rows, per_page=100),
            "questions": reports.questions([result]),
            "unavailable": reports.unavailable([result]),
        }

    return render_live(request, "lab/gaze/recording.html", f"{recording.revision} {recording.state}", context)


def trial_page(request: SignedInRequest, study_id: int, recording_id: int, number: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    recording = get_object_or_404(recordings_of(study, GAZE), pk=recording_id)
    of_recording = Trial.objects.filter(result__recording=recording)
    trial = of_recording.select_related("result", "stimulus__picture").filter(index=number - 1).first()
    if trial is None:  # Other parameters have cut the recording into fewer
        return redirect("lab:gaze_recording", study.pk, recording.pk)

    def context() -> dict[str, Any]:
        from readsense_site.lab.gaze.trials import pictures

        fixations = paged(request, range(trial.row["fixation_count"] or 0), per_page=PATH_FIXATIONS)
        drawn = pictures(trial, cast(range, fixations.page.object_list))
        return drawn | {
            "study": study,
            "recording": recording,
            "trial": trial,
            "number": number,
            "reading_s": (trial.row["reading_duration_ms"] or 0) / 1000,
            "listing": fixations,
            "words": drawn["words"][:TABLE_WORDS],
            "word_count": len(drawn["words"]),
            "cells": [(measure, trial.row[measure.name]) for measure in SHOWN],
            "variables": [(k[4:], v) for k, v in trial.row.items() if k.startswith("var_") and v is not None],
            "unavailable": reports.unavailable([trial.result]),
        }

    return render_live(request, "lab/gaze/trial.html", f"{recording.revision} {recording.state}", context)


def exports(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        return {"study": study, "progress": progress(study), "tables": downloads.TABLES}

    return render_live(request, "lab/gaze/exports.html", study.revision, context)


def export(request: SignedInRequest, study_id: int, table: str, ending: str) -> HttpResponseBase:
    return downloads.table_response(own_study(request.user, study_id), table, ending)


def _row(means: dict[str, Any], **more: Any) -> SimpleNamespace:
    values = {measure.name: means[measure.name] for measure in SHOWN}
    return SimpleNamespace(means=values, **values, **more)


def _chosen(request: SignedInRequest, rows: list[SimpleNamespace]) -> Indicator:
    by_name = {measure.name: measure for measure in SHOWN}
    has_fixations = any(row.fixation_duration_ms is not None for row in rows)
    usual = by_name["fixation_duration_ms" if has_fixations else "reading_duration_ms"]
    return by_name.get(request.GET.get("indicator", ""), usual)


def _spread(codes: list[str], values: list[float]) -> dict[str, Any]:
    ends = {"low": values[0], "lowest": codes[0], "high": values[-1], "highest": codes[-1]}
    return {"count": len(values), "median": median(values), **ends}
