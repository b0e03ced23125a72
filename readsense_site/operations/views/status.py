from importlib.metadata import version

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.courses.consent import keeping_period
from readsense_site.jobs.registry import Queue
from readsense_site.operations import accounts, retrying, status
from readsense_site.people.accounts import SignedInRequest, administrators_only

FAILURES_SHOWN = 50


@administrators_only
def overview(request: SignedInRequest) -> HttpResponse:
    queues, services = [status.queue_status(queue) for queue in Queue], status.services()
    failed = status.failed_jobs().count()
    problems = [
        *(queue.problem for queue in queues if queue.problem),
        *(f"{service.name}: {service.detail}" for service in services if not service.is_well),
        *([f"{failed:,} job{pluralize(failed, ' has,s have')} failed."] if failed else []),
    ]
    context = {
        "problems": problems,
        "queues": queues,
        "services": services,
        "failed": failed,
        "failures": status.failed_jobs()[:FAILURES_SHOWN],
        "version": version("readsense"),
        "address": settings.SITE_URL,
        "mail_server": settings.CAN_SEND_MAIL and (settings.EMAIL_HOST or settings.EMAIL_BACKEND),
        "sender": settings.DEFAULT_FROM_EMAIL,
        "period": keeping_period(),
        "oidc": settings.OIDC_NAME,
        "switches": [
            ("Webcam gaze", "READSENSE_CAMERA", settings.CAMERA_ALLOWED),
            ("Per-student inference", "READSENSE_INFERENCE", settings.INFERENCE_ALLOWED),
        ],
    }
    return render(request, "operations/status.html", context)


@administrators_only
@require_POST
def retry(request: SignedInRequest, job_id: int | None = None) -> HttpResponse:
    jobs = status.failed_jobs()
    try:
        count = retrying.retry(jobs if job_id is None else jobs.filter(pk=job_id))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{count:,} job{pluralize(count)} will be tried again.")
    return redirect("operations:status")


@administrators_only
@require_POST
def try_mail(request: SignedInRequest) -> HttpResponse:
    try:
        accounts.mail(request.user, "A test from ReadSense", f"Mail from {settings.SITE_URL} reaches you.")
    except OSError as error:
        messages.error(request, f"The mail server did not take the message: {error}")
    else:
        messages.success(request, f"The mail server took a message for {request.user.email}.")
    return redirect("operations:status")
