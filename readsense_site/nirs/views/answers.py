from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from readsense_site.lab.access import own_study
from readsense_site.lab.models import Study
from readsense_site.nirs import answers
from readsense_site.nirs.forms import AnswerColumnsForm
from readsense_site.nirs.readiness import readiness
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web import drafts
from readsense_site.web.limits import body_limit

REQUEST_BYTES = 2 * answers.MAX_TABLE_BYTES


@body_limit(REQUEST_BYTES)
def answers_page(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    if request.method == "POST":
        return _import(request, study)
    context = {
        "study": study,
        "preview": answers.match(study, answers.stored_answers(study)),
        "part": readiness(study),
        "max_bytes": answers.MAX_TABLE_BYTES,
    }
    return render(request, "nirs/answers.html", context)


def _import(request: SignedInRequest, study: Study) -> HttpResponse:
    from analytics.formats.nirs.answers import propose_columns

    with drafts.refusing(request):
        draft = drafts.returned(request, bytes) or drafts.sent(request)
        table = answers.open_table(draft.content)
        form = AnswerColumnsForm(propose_columns(table) if request.FILES else request.POST, table.columns)
        preview = drafts.with_columns(form, lambda: answers.preview_table(study, table, form.columns()))
        if not (preview and drafts.is_confirmed(request, draft, form)):
            context = {"base": "lab/base.html", "back": request.path, "study": study, "preview": preview}
            return drafts.preview_columns(request, "nirs/answers_preview.html", draft, table, form, context)
        answers.store(study, preview)
        messages.success(request, f"Saved. {preview.matched:,} of the table's rows match a trial.")
    return redirect(request.path)
