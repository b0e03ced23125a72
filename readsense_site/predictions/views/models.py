"""Choosing, training and reading a model."""

import io
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.models.features import label_of
from analytics.models.kinds import KINDS
from analytics.models.settings import LABELS
from readsense_site.lab import files
from readsense_site.people.accounts import SignedInRequest
from readsense_site.predictions import figures, reports, sheets, training
from readsense_site.predictions.forms import MAIN_FIELDS, TrainingForm
from readsense_site.predictions.models import Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, alike_places, own_applications
from readsense_site.predictions.sources import data_choices
from readsense_site.predictions.views.frame import frame, in_place
from readsense_site.web.live import render_live


@in_place
def model_list(request: SignedInRequest, place: Place) -> HttpResponse:
    def context() -> dict[str, Any]:
        return frame(place) | {
            "models": [reports.model_row(place, model) for model in place.predictors],
            "offers": reports.offers(place),
            "max_table_bytes": sheets.MAX_TABLE_BYTES,
        }

    revision = hash(tuple(place.predictors.values_list("pk", "revision", "progress", "has_signal")))
    failures = place.predictors.filter(state=State.FAILED).count()
    return render_live(request, "predictions/list.html", f"{failures}-{revision}", context)


@in_place
def new_model(request: SignedInRequest, place: Place, kind: str) -> HttpResponse:
    offer = next((offer for offer in reports.offers(place) if offer.kind == kind), None)
    if offer is None:
        raise Http404
    form = TrainingForm(offer, request.POST or None)
    if form.is_valid():
        try:
            return redirect(place.url("model", training.start_training(place, kind, **form.chosen()).pk))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"offer": offer, "form": form, "main_fields": MAIN_FIELDS}
    return render(request, "predictions/new.html", frame(place) | context)


@in_place
def model_page(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    model = get_object_or_404(place.predictors, pk=model_id)
    applications = list(own_applications(request.user, model))

    def context() -> dict[str, Any]:
        parts = frame(place) | {"model": reports.model_row(place, model)}
        if (report := reports.named_report(place, model)) is None:
            return parts
        kind = KINDS[model.kind]
        return parts | {
            "report": report,
            "classifies": kind.classifies,
            "beside_baselines": figures.beside_baselines(report),
            "charts": [(chart, figures.of_chart(chart)) for chart in report["charts"]],
            "features": [label_of(name) for name in report["features"]],
            "chosen": {
                LABELS[name]: value for name, value in report["settings"].items() if name != "features"
            },
            "may_infer": settings.INFERENCE_ALLOWED,
            "applications": [reports.application_row(one) for one in applications],
            "targets": [(one, data_choices(one, kind)) for one in alike_places(request.user, place)],
        }

    revision = (model.revision, model.state, model.progress, *(f"{a.pk}{a.state}" for a in applications))
    return render_live(request, "predictions/model.html", "-".join(map(str, revision)), context)


@require_POST
@in_place
def train_again(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    model = get_object_or_404(place.predictors, pk=model_id)
    training.train_again(place.predictors.filter(pk=model.pk))
    return redirect(place.url("model", model.pk))


@require_POST
@in_place
def delete_model(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    get_object_or_404(place.predictors, pk=model_id).delete()
    return redirect(place.url("list"))


@in_place
def model_file(request: SignedInRequest, place: Place, model_id: int) -> Any:
    return download(request, get_object_or_404(place.predictors, pk=model_id))


def download(request: HttpRequest, model: Predictor) -> HttpResponseBase:
    if not settings.INFERENCE_ALLOWED:  # The file holds its training people's estimates
        raise InputError(INFERENCE_OFF)
    if not model.saved:
        raise InputError("This model has not been trained.")
    return files.download(request, io.BytesIO(model.saved), f"{model.kind}-{model.pk}.npz")
