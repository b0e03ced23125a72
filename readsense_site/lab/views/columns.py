from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from readsense_site.lab import mappings
from readsense_site.lab.access import own_study
from readsense_site.lab.kinds import all_kinds
from readsense_site.people.accounts import SignedInRequest


def columns_page(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    upload = get_object_or_404(study.uploads.exclude(columns_digest=""), pk=upload_id)
    kind = all_kinds().get(request.GET.get("kind", "")) or mappings.likely_kind(upload)
    form = kind.mapping_form(upload, request.POST or None)
    if form.is_valid():
        count = mappings.remember_mapping(upload, kind.name, form.cleaned_data)
        messages.success(
            request, f"Saved, for {count} table{pluralize(count)} with these columns and for any later ones."
        )
        return redirect("lab:files", study.pk)
    context = {"study": study, "upload": upload, "form": form, "kind": kind, "kinds": all_kinds().values()}
    return render(request, "lab/columns.html", context)
