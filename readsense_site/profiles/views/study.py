"""The researcher's side."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from readsense_site.lab.access import own_studies, own_study
from readsense_site.people import invitations
from readsense_site.people.accounts import SignedInRequest
from readsense_site.profiles import admissions, linking, sharing, tables
from readsense_site.profiles.forms import OneLinkForm
from readsense_site.profiles.models import Admission, AdmissionInvitation
from readsense_site.web import drafts
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import in_natural_order


def own_admission(request: SignedInRequest, study_id: int, admission_id: int) -> Admission:
    return get_object_or_404(own_study(request.user, study_id).admissions, pk=admission_id)


def accept(request: SignedInRequest, code: str) -> HttpResponse:
    invitation = invitations.open_invitation(AdmissionInvitation, code)
    studies = own_studies(request.user)
    chosen = next((study for study in studies if str(study.pk) == request.POST.get("study")), None)
    if chosen is None:
        return render(request, "profiles/accept.html", {"course": invitation.course, "studies": studies})
    if (admission := admissions.accept_invitation(invitation, chosen)) is None:
        raise Http404
    return redirect("profiles:links", chosen.pk, admission.pk)


def courses(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    admitted = study.admissions.select_related("course")
    if len(admitted) == 1:
        return links(request, study.pk, admitted[0].pk)
    return render(request, "profiles/courses.html", {"study": study, "admissions": admitted})


@body_limit(2 * tables.MAX_BYTES)
def links(request: SignedInRequest, study_id: int, admission_id: int) -> HttpResponse:
    admission = own_admission(request, study_id, admission_id)
    one = OneLinkForm(request.POST if "code" in request.POST else None)
    if request.method == "POST" and not one.errors:
        return _import(request, admission, one)
    made = admission.links.select_related("participant", "enrolment__person")
    shared = sharing.shared_links(made.values_list("enrolment", flat=True)).filter(admission=admission)
    context = {
        "study": admission.study,
        "admission": admission,
        "one": one,
        "max_bytes": tables.MAX_BYTES,
        "links": sorted(made, key=lambda link: in_natural_order(link.participant.code)),
        "shared_ids": set(shared.values_list("pk", flat=True)),
        "unlinked": admission.study.participants.exclude(links__admission=admission),
    }
    return render(request, "profiles/links.html", context)


def _import(request: SignedInRequest, admission: Admission, one: OneLinkForm) -> HttpResponse:
    with drafts.refusing(request):
        if (draft := drafts.returned(request, list[linking.Pair])) is None:
            file = None if one.is_bound else drafts.sent(request)
            proposals = linking.propose(admission, tables.read_links(file.content) if file else one.rows())
            draft = drafts.Draft(file.file_name if file else "", [row.pair for row in proposals if row.pair])
            frame = {"base": "lab/base.html", "back": request.path, "study": admission.study}
            context = {"admission": admission, "proposals": sorted(proposals, key=lambda row: bool(row.pair))}
            return drafts.preview(request, "profiles/preview.html", draft, frame | context)
        made = linking.link(admission, draft.content)
        messages.success(request, f"Linked {made:,} participant{pluralize(made)}.")
        if left_out := len(draft.content) - made:
            messages.warning(request, f"Left out {left_out:,} that changed since the preview.")
    return redirect(request.path)


@require_POST
def unlink(request: SignedInRequest, study_id: int, admission_id: int, link_id: int) -> HttpResponse:
    link = get_object_or_404(own_admission(request, study_id, admission_id).links, pk=link_id)
    link.delete()
    messages.success(request, f"{link.participant} is no longer linked.")
    return redirect("profiles:links", study_id, admission_id)
