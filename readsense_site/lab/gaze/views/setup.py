from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.formats.gaze.mapping import ColumnMapping, propose_mapping
from readsense_site.lab import files, importing, studies, uploads
from readsense_site.lab.access import own_study, recordings_of
from readsense_site.lab.gaze import GAZE, drawing, parameters, reports, stimuli
from readsense_site.lab.gaze.forms import MappingForm, ParametersForm, StimulusForm
from readsense_site.lab.models import GazeResult, Picture, Upload
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import Listing
from readsense_site.web.live import render_live

PREVIEW_COLUMNS = 60
STIMULUS_BYTES = 100 * 2**20


def study_parameters(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    context = _parameters_context(
        request, parameters.study_parameters(study), list(reports.results_of(study))
    )
    if context["form"].is_valid():
        parameters.set_study_parameters(study, context["form"].parameters())
        messages.success(request, "Saved. The recordings are analysed again with these parameters.")
        return redirect("lab:study", study.pk)
    context |= {"study": study, "exceptions": recordings_of(study, GAZE).exclude(settings={})}
    return render(request, "lab/gaze/parameters.html", context)


def recording_parameters(request: SignedInRequest, study_id: int, recording_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    recording = get_object_or_404(recordings_of(study, GAZE), pk=recording_id)
    results = list(GazeResult.objects.filter(recording=recording))
    context = _parameters_context(request, parameters.recording_parameters(recording), results)
    if (resets := "reset" in request.POST) or context["form"].is_valid():
        parameters.set_recording_parameters(recording, None if resets else context["form"].parameters())
        return redirect("lab:gaze_recording", study.pk, recording.pk)
    return render(request, "lab/gaze/parameters.html", context | {"study": study, "recording": recording})


def _parameters_context(
    request: SignedInRequest, current: Any, results: Sequence[GazeResult]
) -> dict[str, Any]:
    questions = [question for question in reports.questions(results) if not question.is_about_texts]
    sizes = (
        (result.parameters["screen"]["width_px"], result.parameters["screen"]["height_px"])
        for result in results
    )
    return {
        "form": ParametersForm(request.POST or None, current, [name for q in questions for name in q.fields]),
        "questions": questions,
        "screens": Counter(size for size in sizes if all(size)).most_common(4),
        "variables": sorted({name for result in results for name in result.variables})[:40],
        "markers": sorted({word for result in results for word in result.common_messages})[:100],
    }


def mapping(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    upload = get_object_or_404(study.uploads.exclude(columns_digest=""), pk=upload_id)
    columns = upload.table["columns"]
    form = MappingForm(request.POST or None, columns, _proposal(upload))
    if form.is_valid():
        count = importing.remember_mapping(upload, GAZE, form.cleaned_data)
        messages.success(
            request, f"Saved, for {count} table{pluralize(count)} with these columns and for any later ones."
        )
        return redirect("lab:files", study.pk)
    preview = [row[:PREVIEW_COLUMNS] for row in (columns, *upload.table.get("preview", ()))]
    context = {"study": study, "upload": upload, "form": form, "header": preview[0], "preview": preview[1:]}
    return render(request, "lab/gaze/mapping.html", context)


def _proposal(upload: Upload) -> ColumnMapping:
    """What the study remembers for these columns, or for others among them; else what their names suggest."""
    columns = upload.table["columns"]
    others = upload.study.mappings.filter(kind=GAZE).order_by("-pk").values_list("settings", flat=True)
    for settings in filter(None, [importing.remembered_mapping(upload, GAZE), *others]):
        if set((known := ColumnMapping.from_json(settings)).columns) <= set(columns):
            return known
    return propose_mapping(columns)


def stimulus_list(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        shown, search = reports.stimuli_of(study), request.GET.get("search", "").replace("\0", "").strip()
        page = Paginator(shown.filter(title__icontains=search), 50).get_page(request.GET.get("page"))
        return {
            "study": study,
            "progress": studies.progress(study),
            "count": shown.count(),
            "with_boxes": shown.exclude(word_boxes=None).count(),
            "with_picture": shown.exclude(picture=None).count(),
            "unmatched": study.uploads.filter(word_boxes__isnull=False, word_boxes__stimuli=None)
            .distinct()
            .count(),
            "listing": Listing(page, search, ""),
        }

    return render_live(request, "lab/gaze/stimuli.html", study.revision, context)


def stimulus_page(request: SignedInRequest, study_id: int, stimulus_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    stimulus = get_object_or_404(study.stimuli.select_related("word_boxes", "picture"), pk=stimulus_id)
    form = StimulusForm(request.POST or None, study.stimuli.get(pk=stimulus_id))
    if form.is_valid():
        stimuli.save_stimulus(form.instance, form.changed_data)
        messages.success(request, "Saved.")
        return redirect("lab:stimulus", study.pk, stimulus.pk)
    trials = stimulus.trials.select_related("result__recording__participant").defer("row")
    page = Paginator(trials.order_by("result__recording__participant__code", "pk"), 100).get_page(
        request.GET.get("page")
    )
    found, nowhere = stimulus.word_boxes, np.empty(0)
    boxes, words = (np.array(found.boxes), found.words) if found else (np.empty((0, 4)), [])
    screen = page[0].result.parameters["screen"] if page else {}
    canvas = drawing.canvas(nowhere, nowhere, "px", boxes, words, stimulus, screen)
    context: dict[str, Any] = {
        "study": study,
        "awaited": stimulus.awaited_files.order_by("pk"),
        "stimulus": stimulus,
        "form": form,
        "canvas": canvas,
        "listing": Listing(page, "", ""),
    }
    revision = stimulus.word_boxes_id, stimulus.picture_id, [upload.state for upload in context["awaited"]]
    return render_live(request, "lab/gaze/stimulus.html", revision, lambda: context)


@body_limit(STIMULUS_BYTES)
@require_POST
def stimulus_files(request: SignedInRequest, study_id: int, stimulus_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    stimulus = get_object_or_404(study.stimuli, pk=stimulus_id)
    try:
        receipt = uploads.receive_request(study, request)
        stimuli.await_files(stimulus, receipt.added + receipt.repeats)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("lab:stimulus", study.pk, stimulus.pk)


def picture(request: SignedInRequest, study_id: int, picture_id: int) -> HttpResponseBase:
    found = get_object_or_404(Picture, upload__study=own_study(request.user, study_id), pk=picture_id)
    return files.download(request, found.upload.file.open("rb"), found.upload.name, found.content_type)
