"""What researchers may choose. The API checks its input with these forms too."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from analytics.nirs.concentration import CHROMOPHORE_NAMES
from analytics.nirs.decomposition import METHODS
from analytics.nirs.labels import LABELINGS
from analytics.nirs.settings import IMFS, MAX_CHANNELS, MAX_K, SEGMENTS, SYMBOLS, SearchSettings
from readsense_site.lab.models import Study
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.readiness import marker_counts
from readsense_site.nirs.trials import study_signals

RUN_DEFAULTS = {"labeling": "both", "method": "iceemdan", **asdict(SearchSettings())}
MAX_SEED = 2**31 - 1


def same(values: Iterable[Any]) -> list[tuple[Any, str]]:
    return [(value, str(value)) for value in values]


def _ticks(label: str, choices: Sequence[tuple[Any, str]], coerce: Any = str, **options: Any) -> Any:
    widget = forms.CheckboxSelectMultiple(attrs={"class": "in-row"})
    return forms.TypedMultipleChoiceField(
        label=label, choices=choices, coerce=coerce, widget=widget, **options
    )


def offer(form: forms.Form, name: str, choices: Sequence[tuple[str, str]]) -> None:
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
        offer(self, "start_markers", choices)
        offer(self, "end_marker", [("", "No marker"), *choices])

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
        offer(self, "excluded_channels", same(pairs))


class RunForm(forms.Form):
    labeling = forms.ChoiceField(
        label="Label each text by",
        choices=[(name, labeling.title) for name, labeling in LABELINGS.items()],
    )
    method = forms.ChoiceField(
        label="Decomposition",
        choices=list(METHODS.items()),
        help_text="PyEMD's EEMD and CEEMDAN take hours where ICEEMDAN takes minutes.",
    )
    chromophores = _ticks("Chromophores", list(CHROMOPHORE_NAMES.items()))
    imfs = _ticks("IMFs", same(IMFS), int)
    segments = _ticks("SAX segments", same(SEGMENTS), int)
    symbols = _ticks("SAX symbols", same(SYMBOLS), int)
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
            offer(self, name, [("", "None"), *same(columns)])

    def columns(self) -> dict[str, str]:
        return {role: column for role, column in self.cleaned_data.items() if column}


def preparation_form(study: Study, data: Any) -> PreparationForm:
    signals = study_signals(study)
    slowest_hz = min((one.description["rate_hz"] for one in signals), default=math.inf)
    return PreparationForm(data, asdict(preparation_of(study)), marker_counts(signals), slowest_hz)


def exclusion_form(study: Study, data: Any) -> ExclusionForm:
    present = {pair for signals in study_signals(study) for pair in signals.pairs}
    return ExclusionForm(data, present | set(preparation_of(study).excluded_channels))
