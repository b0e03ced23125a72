"""Applying a model, and reading what it gave."""

from functools import partial
from typing import Any

from django.db.models import Count, Max
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analytics import models as science
from readsense_site.people.accounts import SignedInRequest
from readsense_site.predictions import figures, reports, training
from readsense_site.predictions.access import own_application, own_target
from readsense_site.predictions.estimate_table import EstimateTable
from readsense_site.predictions.places import Place
from readsense_site.predictions.views.frame import frame, in_place
from readsense_site.web.exports import csv_response, in_parts, tidy
from readsense_site.web.listing import listing
from readsense_site.web.live import render_live

PATHS_DRAWN = 3
CSV_COLUMNS = ("name", "trial", "value", "probability", "error", "is_held_out")


def target_key(place: Place, data: str) -> str:
    """As `apply_model` takes it."""
    return f"{place.key}/{data}"


@require_POST
@in_place
def apply_model(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    model = get_object_or_404(place.predictors, pk=model_id)
    target, _, data = request.POST.get("target", "").partition("/")
    application = training.start_applying(model, own_target(request.user, place, target), data)
    return redirect(place.url("estimates", model.pk, application.pk))


@in_place
def estimate_list(request: SignedInRequest, place: Place, **ids: int) -> HttpResponse:
    application = own_application(request.user, place, **ids)
    model, table = application.predictor, EstimateTable(application)
    estimates = table.estimates

    def context() -> dict[str, Any]:
        listed = listing(request, table.index(), ("name", "trial"))
        ids = [row.id for row in listed.page]
        rows = table.rows(estimates.filter(pk__in=ids), with_neighbours=False)
        return frame(place) | {
            "model": reports.model_row(place, model),
            "classifies": science.KINDS[model.kind].classifies,
            "has_paths": science.KINDS[model.kind].needs_trajectories,
            "application": reports.application_row(application),
            "people": estimates.values("participant", "enrolment", "code").order_by().distinct().count(),
            "target": target_key(Place.of(application), application.data),
            "has_texts": estimates.exclude(trial="").exists(),
            "listing": listed,
            "rows": sorted(rows, key=lambda row: ids.index(row.id)),
        }

    newest = "-".join(map(str, estimates.aggregate(Count("pk"), Max("pk")).values()))
    revision = f"{model.revision}-{model.state}-{application.state}-{newest}"
    return render_live(request, "predictions/estimates.html", revision, context)


@in_place
def estimates_csv(request: SignedInRequest, place: Place, **ids: int) -> HttpResponseBase:
    table = EstimateTable(own_application(request.user, place, **ids))
    rows = in_parts(table.estimates, partial(table.rows, with_neighbours=False))
    return csv_response(
        "estimates", CSV_COLUMNS, ([tidy(getattr(row, c)) for c in CSV_COLUMNS] for row in rows)
    )


@in_place
def neighbours(request: SignedInRequest, place: Place, estimate_id: int, **ids: int) -> HttpResponse:
    application = own_application(request.user, place, **ids)
    table = EstimateTable(application)
    found = table.estimates.filter(pk=estimate_id, path__isnull=False)
    path = get_object_or_404(found).path
    (row,) = table.rows(found)
    saved = science.Model.from_bytes(bytes(application.predictor.saved or b""))
    near = [
        (one.label, saved.trajectory(one.index).round(3).tolist()) for one in row.neighbours[:PATHS_DRAWN]
    ]
    context = {
        "model": reports.model_row(place, application.predictor),
        "application": application,
        "row": row,
        "figure": figures.among_neighbours(path or [], near),
    }
    return render(request, "predictions/neighbours.html", frame(place) | context)
