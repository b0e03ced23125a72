"""Choosing, training and reading a model."""

from typing import Any

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.models.features import label_of
from analytics.models.kinds import KINDS
from analytics.models.settings import LABELS
from readsense_site.nirs.reports import run_panel
from readsense_site.people.accounts import SignedInRequest
from readsense_site.people.models import User
from readsense_site.predictions import figures, model_files, reports, sheets, training
from readsense_site.predictions.access import alike_places, own_applications
from readsense_site.predictions.forms import MAIN_FIELDS, TrainingForm
from readsense_site.predictions.models import Application, Predictor, State
from readsense_site.predictions.offers import offers
from readsense_site.predictions.places import Place
from readsense_site.predictions.sources import data_choices
from readsense_site.predictions.views.estimates import target_key
from readsense_site.predictions.views.frame import frame, in_place
from readsense_site.web.limits import body_limit
from readsense_site.web.live import render_live


@in_place
def model_list(request: SignedInRequest, place: Place) -> HttpResponse:
    def context() -> dict[str, Any]:
        return frame(place) | {
            "models": [reports.model_row(place, model) for model in place.predictors],
            "offers": offers(place),
            "max_table_bytes": sheets.MAX_TABLE_BYTES,
            "max_model_bytes": model_files.MAX_MODEL_BYTES,
        }

    revision = hash(tuple(place.predictors.values_list("pk", "revision", "progress", "has_signal")))
    failures = place.predictors.filter(state=State.FAILED).count()
    return render_live(request, "predictions/list.html", f"{failures}-{revision}", context)


@in_place
def new_model(request: SignedInRequest, place: Place, kind: str) -> HttpResponse:
    offer = next((offer for offer in offers(place) if offer.kind == kind), None)
    if offer is None:
        raise Http404
    if KINDS[kind].takes == "signals":
        if offer.data:
            return redirect("nirs:runs", place.owner.pk)
        return render(request, "predictions/new.html", frame(place) | {"offer": offer})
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
        kind = KINDS[model.kind]
        parts = frame(place) | {
            "model": reports.model_row(place, model),
            "classifies": kind.classifies,
            "may_infer": settings.INFERENCE_ALLOWED,
            "applications": [reports.application_row(one) for one in applications],
            "targets": _targets(request.user, model, applications) if model.has_signal else {},
            **(run_panel(request, model.run) if model.run else {}),
        }
        if (card := model.card) and model.state == State.READY:
            features = [label_of(name) for name in card["features"]]
            return parts | {"card": card, "error": card["errors"][kind.unit], "features": features}
        if (report := reports.named_report(place, model)) is None:
            return parts
        return parts | {
            "report": report,
            "beside_baselines": figures.beside_baselines(report, kind.classifies),
            "charts": [(chart, figures.of_chart(chart)) for chart in report["charts"]],
            "features": [label_of(name) for name in report["features"]],
            "chosen": {
                LABELS[name]: value for name, value in report["settings"].items() if name != "features"
            },
        }

    revision = (model.revision, model.state, model.progress, *(f"{a.pk}{a.state}" for a in applications))
    return render_live(request, "predictions/model.html", "-".join(map(str, revision)), context)


def _targets(user: User, model: Predictor, applications: list[Application]) -> dict[str, str]:
    """The data that it has not been applied to yet."""
    done = {target_key(Place.of(one), one.data) for one in applications}
    return {
        key: f"{title} ({place})"
        for place in alike_places(user, Place.of(model))
        for data, title in data_choices(place, KINDS[model.kind]).items()
        if (key := target_key(place, data)) not in done
    }


@require_POST
@in_place
def train_again(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    model = get_object_or_404(place.predictors, pk=model_id)
    training.ask_to_train_again(model)
    return redirect(place.url("model", model.pk))


@require_POST
@in_place
def delete_model(request: SignedInRequest, place: Place, model_id: int) -> HttpResponse:
    training.delete(get_object_or_404(place.predictors, pk=model_id))
    return redirect(place.url("list"))


@body_limit(model_files.REQUEST_BYTES)
@require_POST
@in_place
def upload_model(request: SignedInRequest, place: Place) -> HttpResponse:
    if (sent := request.FILES.get("file")) is None:
        raise InputError("Choose a model's file.")
    return redirect(place.url("model", model_files.upload_model(place, sent.name or "model", sent.read()).pk))


@in_place
def model_file(request: SignedInRequest, place: Place, model_id: int) -> HttpResponseBase:
    return model_files.download(get_object_or_404(place.predictors, pk=model_id))
