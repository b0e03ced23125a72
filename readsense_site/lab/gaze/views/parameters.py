from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from readsense_site.lab.access import own_study, recordings_of
from readsense_site.lab.gaze import GAZE, parameters, reports
from readsense_site.lab.gaze.forms import ParametersForm
from readsense_site.lab.models import GazeResult
from readsense_site.people.accounts import SignedInRequest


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
    context = _parameters_context(request, parameters.own_to_be(recording, results), results)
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
