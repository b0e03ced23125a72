"""Where labels come from: imported tables, and classes that staff give to paths."""

import base64
from dataclasses import asdict
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.courses.models import Course
from readsense_site.people.accounts import SignedInRequest
from readsense_site.predictions import course_data, labels, sheets
from readsense_site.predictions.forms import ColumnsForm
from readsense_site.predictions.places import Place, student_key
from readsense_site.predictions.views.frame import frame, in_place
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import Listing

PATHS_PER_PAGE = 24


@body_limit(sheets.REQUEST_BYTES)
@require_POST
@in_place
def import_sheet(request: SignedInRequest, place: Place) -> HttpResponse:
    """The table travels with the preview's form, so nothing of it is kept until it is accepted."""
    sent, has_features = request.FILES.get("file"), request.POST.get("holds") == "features"
    try:
        content = sent.read() if sent else base64.b64decode(request.POST.get("table", ""))
    except ValueError:
        raise BadRequest from None
    table, devices = sheets.open_table(content), sheets.devices_in(place)
    name = (sent.name if sent else request.POST.get("name", "").replace("\0", "")) or "table"
    chosen = asdict(sheets.propose(place, table, has_features)) if sent else request.POST
    form = ColumnsForm(chosen, table.columns, devices, has_features)
    context: dict[str, Any] = {"form": form, "name": name, "table": base64.b64encode(content).decode()}
    try:
        if form.is_valid():
            columns = sheets.Columns(**form.cleaned_data)
            # What is saved is what was shown: other columns get a preview of their own first.
            context["previewed"] = repr(columns)
            save = "save" in request.POST and request.POST.get("previewed") == context["previewed"]
            context["preview"] = sheets.import_table(place, name, table, columns, save)
            if save:
                messages.success(request, f"Saved {name}. Now choose a model to train or to apply.")
                return redirect(place.url("list"))
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "predictions/preview.html", frame(place) | context)


@require_POST
@in_place
def delete_sheet(request: SignedInRequest, place: Place, sheet_id: int) -> HttpResponse:
    sheets.delete_sheet(get_object_or_404(place.sheets, pk=sheet_id))
    return redirect(place.url("list"))


@in_place
def label_paths(request: SignedInRequest, place: Place) -> HttpResponse:
    course = cast(Course, place.owner)
    visits, names = course_data.main_visits(course), course_data.page_names(course)
    page = Paginator(visits, PATHS_PER_PAGE).get_page(request.GET.get("page"))
    if request.method == "POST":
        sent = {one.pk: request.POST[key] for one in visits if (key := f"visit-{one.pk}") in request.POST}
        labels.set_classes(course, sent)
        messages.success(request, "Saved. Train a model, or train one again, to use these classes.")
        return redirect(f"{request.path}?page={page.number + page.has_next()}")
    paths = [
        {
            "visit_id": visit.pk,
            "student": place.name(student_key(visit.enrolment_id)),
            "page": names[visit.page_id],
            "name": visit.class_name,
            "points": [f"{160 * x:.1f},{100 * y:.1f}" for _, x, y in path],
        }
        for visit, path in course_data.with_paths(list(page))
    ]
    context = {
        "paths": paths,
        "listing": Listing(page, "", ""),
        "classes": labels.class_names(course),
        "labelled": sum(bool(visit.class_name) for visit in visits),
    }
    return render(request, "predictions/paths.html", frame(place) | context)
