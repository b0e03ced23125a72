"""Where labels come from: imported tables, and classes that staff give to paths."""

from dataclasses import asdict
from functools import partial
from typing import cast

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses.models import Course
from readsense_site.people.accounts import SignedInRequest
from readsense_site.predictions import course_data, labels, sheets
from readsense_site.predictions.forms import ColumnsForm
from readsense_site.predictions.places import Place, student_key
from readsense_site.predictions.views.frame import frame, in_place
from readsense_site.web import drafts
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import Listing

PATHS_PER_PAGE = 24


@body_limit(sheets.REQUEST_BYTES)
@require_POST
@in_place
def import_sheet(request: SignedInRequest, place: Place) -> HttpResponse:
    has_features, back = request.POST.get("holds") == "features", place.url("list")
    with drafts.refusing(request):
        draft = drafts.returned(request, bytes) or drafts.sent(request)
        table = sheets.open_table(draft.content)
        chosen = asdict(sheets.propose(place, table, has_features)) if request.FILES else request.POST
        form = ColumnsForm(chosen, table.columns, sheets.devices_in(place), has_features)
        save = drafts.is_confirmed(request, draft, form)
        take = partial(sheets.import_table, place, draft.file_name, table)
        preview = drafts.with_columns(form, lambda: take(sheets.Columns(**form.cleaned_data), save))
        if not (preview and save):
            context = frame(place) | {"back": back, "preview": preview}
            return drafts.preview_columns(request, "predictions/preview.html", draft, table, form, context)
        messages.success(request, f"Saved {draft.file_name}. Now choose a model to train or to apply.")
    return redirect(back)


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
