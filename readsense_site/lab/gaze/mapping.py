"""Saying which column of a gaze table is which."""

from collections.abc import Sequence
from typing import Any

from django import forms

from analytics.errors import InputError
from analytics.formats.gaze.mapping import ROLES, ColumnMapping, propose_mapping, with_plain_units
from readsense_site.lab import mappings
from readsense_site.lab.gaze import GAZE
from readsense_site.lab.gaze.forms import choice, positive, whole
from readsense_site.lab.models import Upload

TIME_UNITS = {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds"}


class MappingForm(forms.Form):
    ROLE_LABELS = {
        "time": "Time, or a fixation's start",
        "x": "x",
        "y": "y",
        "duration": "Fixation duration",
        "end": "Fixation end",
        "pupil": "Pupil size",
        "right_x": "Right eye: x",
        "right_y": "Right eye: y",
        "right_pupil": "Right eye: pupil size",
        "participant": "Participant",
        "trial": "Trial",
        "stimulus": "Text or picture shown",
    }

    rows = choice("Each row is", {"samples": "A gaze sample", "fixations": "A fixation"})
    time_unit = choice("Unit of time", {"": "Choose…", **TIME_UNITS})
    duration_unit = choice("Unit of duration", {"": "The same as of time", **TIME_UNITS})
    unit = choice(
        "Unit of x and y",
        {"": "Choose…", "px": "Pixels", "deg": "Degrees", "screen": "0 to 1 across the screen"},
    )
    rate_hz = positive("Sampling rate (Hz)", "Only for samples without a time column.")
    lost_value = forms.FloatField(
        label="Value that marks a lost sample", required=False, help_text="Such as 0 or -1, in both x and y."
    )
    device_class = choice("Recorded with", {"lab": "An eye tracker", "webcam": "A webcam"})
    y_grows_upward = forms.BooleanField(label="y grows upward", required=False)
    screen_height_px = positive("Screen height (pixels)", "Only if y grows upward and is in pixels.")

    def __init__(self, data: Any, columns: Sequence[str], proposal: ColumnMapping) -> None:
        super().__init__(data, initial={name: whole(value) for name, value in proposal.to_json().items()})
        self.columns = columns
        for role in ROLES:
            self.fields[role] = choice(
                self.ROLE_LABELS[role], {"": "None"} | {name: name for name in columns}
            )

    def clean(self) -> None:
        if not self.errors:
            try:
                checked_mapping(self.cleaned_data, self.columns)
            except InputError as error:
                raise forms.ValidationError(str(error)) from error


def checked_mapping(settings: Any, columns: Sequence[str]) -> ColumnMapping:
    mapping = ColumnMapping.from_json(settings)
    if absent := set(mapping.columns) - set(columns):
        raise InputError(f"The table has no column “{min(absent)}”.")
    if lacking := mapping.lacks():
        raise InputError(f"Still needed: {'; '.join(lacking)}.")
    numbers = [getattr(mapping, role) for role in ROLES if role not in ("participant", "trial", "stimulus")]
    if twice := [column for column in numbers if column and numbers.count(column) > 1]:
        raise InputError(f"The column “{twice[0]}” is used for two things.")
    return mapping


def proposed_mapping(upload: Upload) -> ColumnMapping:
    """What the study remembers for these columns, or for others among them; else what the table suggests."""
    columns = upload.table["columns"]
    others = upload.study.mappings.filter(kind=GAZE).order_by("-pk").values_list("settings", flat=True)
    for settings in filter(None, [mappings.remembered_mapping(upload, GAZE), *others]):
        if set((known := ColumnMapping.from_json(settings)).columns) <= set(columns):
            return known
    return with_plain_units(propose_mapping(columns), columns, upload.table.get("preview", ()))
