"""Saying which columns of a table hold haemoglobin."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from analytics.formats.nirs.mapping import (
    SECONDS_PER_UNIT,
    UNITS,
    TableMapping,
    matching_columns,
    propose_mapping,
)
from readsense_site.lab.mappings import remembered_mapping
from readsense_site.lab.models import Upload
from readsense_site.nirs.forms import offer, same
from readsense_site.nirs.models import NIRS


class MappingForm(forms.Form):
    hbo = forms.MultipleChoiceField(label="HbO columns", widget=forms.SelectMultiple({"size": 8}))
    hbr = forms.MultipleChoiceField(
        label="HbR columns",
        widget=forms.SelectMultiple({"size": 8}),
        help_text="Each goes with the HbO column of the same channel, or else in the table's order.",
    )
    unit = forms.ChoiceField(label="Their unit", choices=[("", "Choose…"), *same(UNITS)])
    time = forms.ChoiceField(label="Time column", required=False)
    time_unit = forms.ChoiceField(label="Its unit", choices=same(SECONDS_PER_UNIT))
    rate_hz = forms.FloatField(
        label="Or the sampling rate (Hz)", min_value=0.01, max_value=10_000, required=False
    )
    markers = forms.ChoiceField(
        label="Marker column",
        required=False,
        help_text="A marker's name where one is set; 0 or empty elsewhere.",
    )
    participant = forms.ChoiceField(label="Participant column, if it holds several people", required=False)

    def __init__(self, data: Any, columns: Sequence[str], initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.columns = columns
        for name in ("hbo", "hbr"):
            offer(self, name, same(columns))
        for name in ("time", "markers", "participant"):
            offer(self, name, [("", "None"), *same(columns)])

    def clean(self) -> None:
        if self.errors:
            return
        chosen = self.cleaned_data
        chosen["hbr"] = matching_columns(chosen["hbo"], chosen["hbr"]) or chosen["hbr"]
        if problem := TableMapping(**chosen).problem(self.columns):
            raise forms.ValidationError(problem)


def proposed_mapping(upload: Upload) -> dict[str, Any]:
    """What the study remembers for these columns, or else what their names suggest."""
    known = remembered_mapping(upload, NIRS) or upload.table.get("nirs_proposal")
    return known or asdict(propose_mapping(upload.table["columns"]))


def mapping_form(upload: Upload, data: Any) -> MappingForm:
    return MappingForm(data, upload.table["columns"], proposed_mapping(upload))
