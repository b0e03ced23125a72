"""What researchers may choose. The API checks its input with these forms too."""

import math
from collections.abc import Iterable, Mapping, Sequence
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
from analytics.nirs.concentration import CHROMOPHORE_NAMES
from analytics.nirs.decomposition import METHODS
from analytics.nirs.labels import LABELINGS
from analytics.nirs.settings import IMFS, MAX_CHANNELS, MAX_K, SEGMENTS, SYMBOLS, SearchSettings
from readsense_site.lab.mappings import remembered_mapping
from readsense_site.lab.models import Study, Upload
from readsense_site.nirs.models import NIRS
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.readiness import marker_counts
from readsense_site.nirs.trials import study_signals

RUN_DEFAULTS = {"labeling": "both", "method": "iceemdan", **asdict(SearchSettings())}
MAX_SEED = 2**31 - 1


def _same(values: Iterable[Any]) -> list[tuple[Any, str]]:
    return [(value, str(value)) for value in values]


def _ticks(label: str, choices: Sequence[tuple[Any, str]], coerce: Any = str, **options: Any) -> Any:
    widget = forms.CheckboxSelectMultiple(attrs={"class": "ticks"})
    return forms.TypedMultipleChoiceField(
        label=label, choices=choices, coerce=coerce, widget=widget, **options
    )


def _offer(form: forms.Form, name: str, choices: Sequence[tuple[str, str]]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


class PreparationForm(forms.Form):
    start_markers = _ticks("A trial starts at", [], required=False)
    end_marker = forms.ChoiceField(label="It ends at", required=False)
    duration_s = forms.FloatField(
        label="Or it lasts (s)",
        min_value=0.1,
        max_value=7200,
        required=False,
        help_text="With neither, a trial lasts as long as its marker says.",
    )
    ppf = forms.FloatField(
        label="Partial pathlength factor",
        min_value=0.01,
        max_value=100,
        help_text="6 in MNE and Homer, 0.1 in NIRS Toolbox. It scales concentrations.",
    )
    unknown_distance_mm = forms.FloatField(
        label="Source-detector distance (mm), where a file gives none", min_value=1, max_value=100
    )
    motion_correction = forms.BooleanField(label="Correct motion (TDDR)", required=False)
    low_hz = forms.FloatField(label="Filter: keep above (Hz)", min_value=0.0001, required=False)
    high_hz = forms.FloatField(
        label="Filter: keep below (Hz)",
        min_value=0.0001,
        required=False,
        help_text="0.01 to 0.5 Hz removes drift and the pulse. The paper does not filter.",
    )

    def __init__(
        self, data: Any, initial: dict[str, Any], markers: Mapping[str, int], slowest_hz: float
    ) -> None:
        super().__init__(data, initial=initial)
        self.slowest_hz = slowest_hz
        counts = dict.fromkeys(filter(None, [*initial["start_markers"], initial["end_marker"]]), 0) | dict(
            markers
        )
        called = {name: f"Marker {name}" if name.isdigit() else f"“{name}”" for name in counts}
        choices = [(name, f"{called[name]} ({count:,} found)") for name, count in counts.items()]
        _offer(self, "start_markers", choices)
        _offer(self, "end_marker", [("", "No marker"), *choices])

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("end_marker") in chosen.get("start_markers", ()):
            self.add_error("end_marker", "A marker cannot both start and end a trial.")
        if chosen.get("end_marker") and chosen.get("duration_s"):
            self.add_error("duration_s", "Give an end marker or a duration, not both.")
        for edge in ("low_hz", "high_hz"):
            if (chosen.get(edge) or 0) >= self.slowest_hz / 2:
                self.add_error(
                    edge, f"It must be under {self.slowest_hz / 2:.3g} Hz, half the sampling rate."
                )
        if chosen.get("high_hz") and (chosen.get("low_hz") or 0) >= chosen["high_hz"]:
            self.add_error("high_hz", "It must be above the other edge.")


class ExclusionForm(forms.Form):
    excluded_channels = _ticks("Excluded channels", [], required=False)

    def __init__(self, data: Any, pairs: Iterable[str]) -> None:
        super().__init__(data)
        _offer(self, "excluded_channels", _same(pairs))


class RunForm(forms.Form):
    labeling = forms.ChoiceField(
        label="A text counts as understood by",
        choices=[(name, labeling.title) for name, labeling in LABELINGS.items()],
    )
    method = forms.ChoiceField(
        label="Decomposition",
        choices=list(METHODS.items()),
        help_text="PyEMD's EEMD and CEEMDAN take hours where ICEEMDAN takes minutes.",
    )
    chromophores = _ticks("Chromophores", list(CHROMOPHORE_NAMES.items()))
    imfs = _ticks("IMFs", _same(IMFS), int)
    segments = _ticks("SAX segments", _same(SEGMENTS), int)
    symbols = _ticks("SAX symbols", _same(SYMBOLS), int)
    forward_selection = forms.BooleanField(label="Choose the statistics by forward selection", required=False)
    max_channels = forms.IntegerField(
        label="Most channels in a combination", min_value=1, max_value=MAX_CHANNELS
    )
    max_k = forms.IntegerField(label="Largest k", min_value=1, max_value=MAX_K)
    seed = forms.IntegerField(
        min_value=0, max_value=MAX_SEED, help_text="The same seed gives the same numbers."
    )

    def clean(self) -> None:
        """Ties go to the first setting, so their order must not depend on how they were sent."""
        for name in ("chromophores", "imfs", "segments", "symbols"):
            self.cleaned_data[name] = sorted(set(self.cleaned_data.get(name, ())))


class AnswerColumnsForm(forms.Form):
    participant = forms.ChoiceField(label="Participant code")
    trial = forms.ChoiceField(label="Trial number")
    correct = forms.ChoiceField(label="Answer correct (1 or 0)", required=False)
    rating = forms.ChoiceField(label="Self-rating (1 to 10)", required=False)
    text = forms.ChoiceField(label="Name of the text", required=False)

    def __init__(self, data: Any, columns: Sequence[str]) -> None:
        super().__init__(data)
        for name in self.fields:
            _offer(self, name, [("", "None"), *_same(columns)])

    def columns(self) -> dict[str, str]:
        return {role: column for role, column in self.cleaned_data.items() if column}


class MappingForm(forms.Form):
    hbo = forms.MultipleChoiceField(label="HbO columns", widget=forms.SelectMultiple({"size": 8}))
    hbr = forms.MultipleChoiceField(
        label="HbR columns",
        widget=forms.SelectMultiple({"size": 8}),
        help_text="Each goes with the HbO column of the same channel, or else in the table's order.",
    )
    unit = forms.ChoiceField(label="Their unit", choices=[("", "Choose"), *_same(UNITS)])
    time = forms.ChoiceField(label="Time column", required=False)
    time_unit = forms.ChoiceField(label="Its unit", choices=_same(SECONDS_PER_UNIT))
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
            _offer(self, name, _same(columns))
        for name in ("time", "markers", "participant"):
            _offer(self, name, [("", "None"), *_same(columns)])

    def clean(self) -> None:
        if self.errors:
            return
        chosen = self.cleaned_data
        chosen["hbr"] = matching_columns(chosen["hbo"], chosen["hbr"]) or chosen["hbr"]
        if problem := TableMapping(**chosen).problem(self.columns):
            raise forms.ValidationError(problem)


def preparation_form(study: Study, data: Any) -> PreparationForm:
    signals = study_signals(study)
    slowest_hz = min((one.description["rate_hz"] for one in signals), default=math.inf)
    return PreparationForm(data, asdict(preparation_of(study)), marker_counts(signals), slowest_hz)


def exclusion_form(study: Study, data: Any) -> ExclusionForm:
    present = {pair for signals in study_signals(study) for pair in signals.pairs}
    return ExclusionForm(data, present | set(preparation_of(study).excluded_channels))


def proposed_mapping(upload: Upload) -> dict[str, Any]:
    """What the study remembers for these columns, or else what their names suggest."""
    known = remembered_mapping(upload, NIRS) or upload.table.get("nirs_proposal")
    return known or asdict(propose_mapping(upload.table["columns"]))


def mapping_form(upload: Upload, data: Any) -> MappingForm:
    return MappingForm(data, upload.table["columns"], proposed_mapping(upload))
