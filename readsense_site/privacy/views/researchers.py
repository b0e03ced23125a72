from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from readsense_site.lab.access import own_study
from readsense_site.lab.studies import touch
from readsense_site.people.accounts import SignedInRequest
from readsense_site.privacy.models import Claim
from readsense_site.profiles.models import Link


@require_POST
def dismiss_notice(request: SignedInRequest, study_id: int, notice_id: int) -> HttpResponse:
    get_object_or_404(own_study(request.user, study_id).erasure_notices, pk=notice_id).delete()
    touch(study_id)
    return redirect("lab:study", study_id)


@require_POST
@transaction.atomic
def answer_claim(request: SignedInRequest, study_id: int, claim_id: int) -> HttpResponse:
    claim = get_object_or_404(Claim, link__participant__study=own_study(request.user, study_id), pk=claim_id)
    touch(study_id)
    Link.objects.filter(pk=claim.link_id).update(is_confirmed=request.POST.get("answer") == "yes")
    claim.delete()
    return redirect("lab:study", study_id)
