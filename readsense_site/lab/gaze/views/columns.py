from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from analytics.formats.gaze.mapping import ColumnMapping, propose_mapping, with_plain_units
from readsense_site.lab import mappings
from readsense_site.lab.access import own_study
from readsense_site.lab.gaze import GAZE
from readsense_site.lab.gaze.forms import MappingForm
from readsense_site.lab.models import Upload
from readsense_site.people.accounts import SignedInRequest


def mapping(request: SignedInRequest, study_id: int, upload_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    upload = get_object_or_404(study.uploads.exclude(columns_digest=""), pk=upload_id)
    columns = upload.table["columns"]
    form = MappingForm(request.POST or None, columns, _proposal(upload))
    if form.is_valid():
        count = mappings.remember_mapping(upload, GAZE, form.cleaned_data)
        messages.success(
            request, f"Saved, for {count} table{pluralize(count)} with these columns and for any later ones."
        )
        return redirect("lab:files", study.pk)
    return render(request, "lab/gaze/mapping.html", {"study": study, "upload": upload, "form": form})


def _proposal(upload: Upload) -> ColumnMapping:
    """What the study remembers for these columns, or for others among them; else what the table suggests."""
    columns = upload.table["columns"]
    others = upload.study.mappings.filter(kind=GAZE).order_by("-pk").values_list("settings", flat=True)
    for settings in filter(None, [mappings.remembered_mapping(upload, GAZE), *others]):
        if set((known := ColumnMapping.from_json(settings)).columns) <= set(columns):
            return known
    return with_plain_units(propose_mapping(columns), columns, upload.table.get("preview", ()))
