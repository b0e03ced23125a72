from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.lab import files, uploads
from readsense_site.lab.access import own_study
from readsense_site.lab.gaze import drawing, reports, stimuli
from readsense_site.lab.gaze.forms import StimulusForm
from readsense_site.lab.models import Picture, Trial, WordBoxes
from readsense_site.lab.progress import progress
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import paged
from readsense_site.web.live import render_live

STIMULUS_BYTES = 100 * 2**20


def stimulus_list(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        shown = reports.texts_of(study)
        unmatched = WordBoxes.objects.filter(upload__study=study, stimuli=None)
        listing = paged(request, shown, "title")
        return {
            "study": study,
            "progress": progress(study),
            "count": shown.count(),
            "with_boxes": shown.exclude(word_boxes=None).count(),
            "with_picture": shown.exclude(picture=None).count(),
            "unmatched": unmatched.select_related("upload").defer("boxes", "words").order_by("pk")[:3],
            "unmatched_count": unmatched.count(),
            "listing": listing,
            "texts": reports.count_trials(study, list(listing.page)),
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
    trials = Trial.objects.filter(stimulus__in=stimulus.twins).select_related(
        "result__recording__participant"
    )
    listing = paged(request, trials.defer("row").order_by("result__recording__participant__code", "pk"))
    found, nowhere = stimulus.word_boxes, np.empty(0)
    boxes, words = (np.array(found.boxes), found.words) if found else (np.empty((0, 4)), [])
    screen = listing.page[0].result.parameters["screen"] if listing.page else {}
    canvas = drawing.canvas(nowhere, nowhere, "px", boxes, words, stimulus, screen)
    context: dict[str, Any] = {
        "study": study,
        "awaited": stimulus.awaited_files.order_by("pk"),
        "stimulus": stimulus,
        "form": form,
        "canvas": canvas,
        "listing": listing,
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
    return files.download(found.upload.file.open("rb"), found.upload.name, found.content_type)
