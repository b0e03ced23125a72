from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.lab import participants
from readsense_site.lab.access import own_study, recordings_of
from readsense_site.lab.forms import CodeForm, RenameForm
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.listing import listing


def participant_list(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    rows = list(study.participants.prefetch_related("recordings__upload"))
    context = {"study": study, "count": len(rows), "listing": listing(request, rows, ["code"])}
    return render(request, "lab/participants.html", context)


def participant_page(request: SignedInRequest, study_id: int, participant_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    participant = get_object_or_404(study.participants, pk=participant_id)
    form = RenameForm(request.POST or None, initial={"code": participant.code})
    if form.is_valid():
        try:
            kept = participants.rename(participant, form.cleaned_data["code"], form.cleaned_data["merge"])
        except InputError as error:
            form.add_error("code", str(error))
        else:
            messages.success(request, "Saved." if kept.pk == participant_id else f"Merged into {kept}.")
            return redirect("lab:participant", study.pk, kept.pk)
    recordings = recordings_of(study).filter(participant=participant).select_related("upload")
    context = {"study": study, "participant": participant, "form": form, "recordings": recordings}
    return render(request, "lab/participant.html", context)


@require_POST
def reassign(request: SignedInRequest, study_id: int, recording_id: int) -> HttpResponse:
    recording = get_object_or_404(recordings_of(own_study(request.user, study_id)), pk=recording_id)
    form = CodeForm(request.POST)
    if form.is_valid():
        participants.reassign(recording, form.cleaned_data["code"])
        messages.success(request, f"The recording now belongs to {recording.participant}.")
    else:
        messages.error(request, f"Participant code: {form.errors['code'][0]}")
    return redirect("lab:participant", study_id, recording.participant_id)


@require_POST
def erase(request: SignedInRequest, study_id: int, participant_id: int) -> HttpResponse:
    participant = get_object_or_404(own_study(request.user, study_id).participants, pk=participant_id)
    participants.erase(participant)
    messages.success(request, f"{participant} is erased, with every original that held their data.")
    return redirect("lab:participants", study_id)
