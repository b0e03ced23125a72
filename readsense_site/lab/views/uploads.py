from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import TooManyFilesSent
from django.db.models import Case, Exists, OuterRef, When
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.lab import deleting, files, limits, uploads
from readsense_site.lab.access import own_study
from readsense_site.lab.models import Recording, Study, Upload
from readsense_site.lab.progress import progress
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.limits import body_limit
from readsense_site.web.listing import paged
from readsense_site.web.live import render_live


def file_list(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)

    def context() -> dict[str, Any]:
        importance = Case(
            When(state__in=Upload.STUCK, then=0),
            When(state__in=Upload.BUSY, then=1),
            When(Exists(Recording.objects.filter(upload=OuterRef("pk"))), then=2),
            When(state=Upload.State.UNPACKED, then=2),
            When(state=Upload.State.COMPANION, then=4),
            default=3,
        )
        found = study.uploads.defer("table").order_by(importance, "path", "pk")
        return {
            "study": study,
            "progress": progress(study),
            "listing": paged(
                request, found.prefetch_related("recordings__participant", "companion_of"), "path"
            ),
            "limits": limits,
            "request_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        }

    return render_live(request, "lab/files.html", study.revision, context)


@body_limit(limits.REQUEST_BYTES)
@csrf_exempt
@require_POST
def upload(request: SignedInRequest, study_id: int) -> HttpResponse:
    """Without JavaScript. The CSRF check is made inside, since it is what finds too many files."""
    study = own_study(request.user, study_id)
    try:
        return _upload(request, study)
    except TooManyFilesSent:
        messages.error(request, uploads.too_many_files())
    except InputError as error:
        messages.error(request, str(error))
    return redirect("lab:files", study.pk)


@csrf_protect
def _upload(request: SignedInRequest, study: Study) -> HttpResponse:
    receipt = uploads.receive_request(study, request)
    repeats = f" The study had {len(receipt.repeats)} already." if receipt.repeats else ""
    messages.success(request, f"Added {len(receipt.added)} file{pluralize(len(receipt.added))}.{repeats}")
    return redirect("lab:files", study.pk)


def original(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponseBase:
    found = get_object_or_404(own_study(request.user, study_id).uploads.exclude(file=""), pk=upload_id)
    return files.download(found.file.open("rb"), found.name)


@require_POST
def retry(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponse:
    uploads.retry(get_object_or_404(own_study(request.user, study_id).uploads, pk=upload_id))
    return redirect("lab:files", study_id)


@require_POST
def delete(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponse:
    found = get_object_or_404(own_study(request.user, study_id).uploads, pk=upload_id)
    try:
        deleting.delete_upload(found)
        messages.success(request, f"{found.name} and all that came from it are deleted.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("lab:files", study_id)
