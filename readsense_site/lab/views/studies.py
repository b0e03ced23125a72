from collections import Counter
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from readsense_site.lab import studies
from readsense_site.lab.access import own_studies, own_study, recordings_of
from readsense_site.lab.forms import StudyForm
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Recording, Study, StudyInvitation
from readsense_site.lab.progress import progress
from readsense_site.lab.recordings import reanalyse
from readsense_site.people import invitations, places
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.listing import listing
from readsense_site.web.live import render_live


def study_list(request: SignedInRequest) -> HttpResponse:
    own = own_studies(request.user).annotate(participant_count=Count("participants"))
    return render(request, "lab/studies.html", {"studies": own})


def new_study(request: SignedInRequest) -> HttpResponse:
    if not request.user.is_researcher:
        raise PermissionDenied("Only researchers can create studies. Ask whoever runs this site.")
    form = StudyForm(request.POST or None)
    if form.is_valid():
        return redirect("lab:files", studies.create_study(form.cleaned_data["title"], request.user.person).pk)
    return render(request, "lab/new.html", {"form": form})


def overview(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        recordings = list(recordings_of(study).annotate(code=F("participant__code"), path=F("upload__path")))
        per_participant = Counter(recording.participant_id for recording in recordings)
        kinds = {recording.kind for recording in recordings}
        return {
            "study": study,
            "progress": progress(study),
            "participant_count": len(per_participant),
            "with_several": {pk for pk, count in per_participant.items() if count > 1},
            "flagged_count": sum(bool(recording.flags) for recording in recordings),
            "parts": [
                (kind.overview_template, kind.overview(study))
                for kind in all_kinds().values()
                if kind.name in kinds and kind.overview_template
            ],
            "listing": listing(request, recordings, ["code", "format", "duration_s", "rate_hz", "flags"]),
        }

    return render_live(request, "lab/overview.html", study.revision, context)


@require_POST
def retry_recordings(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    reanalyse(study, recordings_of(study).filter(state=Recording.State.FAILED))
    return redirect("lab:study", study.pk)


def study_settings(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    form = StudyForm(request.POST or None, initial={"title": study.title})
    if form.is_valid():
        Study.objects.filter(pk=study.pk).update(title=form.cleaned_data["title"])
        messages.success(request, "Saved.")
        return redirect("lab:settings", study.pk)
    context = {
        "study": study,
        "form": form,
        "colleagues": [
            (person, person.pk) for person in study.members.select_related("user").order_by("name")
        ],
        "invitations": invitations.open_links(study.invitations, "lab:join"),
    }
    return render(request, "lab/settings.html", context)


@require_POST
def invite(request: SignedInRequest, study_id: int) -> HttpResponse:
    invitations.invite_or_cancel(request, own_study(request.user, study_id).invitations)
    return redirect("lab:settings", study_id)


@login_not_required
def join(request: HttpRequest, code: str) -> HttpResponse:
    invitation = invitations.open_invitation(StudyInvitation, code)
    accept = partial(studies.accept_invitation, invitation)
    onward = reverse("lab:study", args=[invitation.study_id])
    return invitations.joining_page(
        request, invitation.study, "a researcher in this lab study", accept, onward
    )


@require_POST
def remove_member(request: SignedInRequest, study_id: int, person_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    # Nobody removes themselves, so a study always keeps a member.
    member = get_object_or_404(study.members.exclude(pk=request.user.person_id), pk=person_id)
    study.members.remove(member)
    study.invitations.all().delete()  # They have seen these links
    places.say_removed(request, member, study)
    return redirect("lab:settings", study_id)


@require_POST
def delete_study(request: SignedInRequest, study_id: int) -> HttpResponse:
    if places.delete_if_confirmed(request, own_study(request.user, study_id), studies.delete_study):
        return redirect("lab:studies")
    return redirect("lab:settings", study_id)
