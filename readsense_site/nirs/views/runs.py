from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.lab.access import own_study
from readsense_site.nirs import planning, reports, runs
from readsense_site.nirs.forms import RUN_DEFAULTS, RunForm
from readsense_site.nirs.models import Run
from readsense_site.nirs.readiness import readiness
from readsense_site.people.accounts import SignedInRequest
from readsense_site.people.models import User
from readsense_site.web.live import render_live


def own_run(user: User, study_id: int, number: int, **conditions: Any) -> Run:
    return get_object_or_404(own_study(user, study_id).nirs_runs, number=number, **conditions)


def run_list(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    form = RunForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect("nirs:run", study.pk, planning.start_run(study, **form.cleaned_data).number)
        except InputError as error:
            form.add_error(None, str(error))

    def context() -> dict[str, Any]:
        part = readiness(study)
        available = [labeling["name"] for labeling in part["labelings"] if labeling["trials"]]
        form.initial = RUN_DEFAULTS | ({"labeling": available[-1]} if available else {})
        rows = [(run, reports.summary(run), runs.progress_of(run)) for run in runs.of_study(study)]
        return {"study": study, "form": form, "part": part, "runs": rows}

    return render_live(request, "nirs/runs.html", study.revision, context)


def run_page(request: SignedInRequest, study_id: int, number: int) -> HttpResponse:
    return redirect("study_models:model", study_id, own_run(request.user, study_id, number).predictor.pk)


@require_POST
def cancel(request: SignedInRequest, study_id: int, number: int) -> HttpResponse:
    runs.stop(own_run(request.user, study_id, number))
    return redirect("nirs:run", study_id, number)


@require_POST
def resume(request: SignedInRequest, study_id: int, number: int) -> HttpResponse:
    try:
        runs.resume(own_run(request.user, study_id, number))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("nirs:run", study_id, number)


def export(request: SignedInRequest, study_id: int, number: int) -> HttpResponseBase:
    return reports.download(own_run(request.user, study_id, number, state=Run.State.DONE))
