from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from analytics.models.settings import LABELS, RANGES, Settings
from readsense_site.predictions.offers import Offer

# Shown at once. The kind's other settings are folded away.
MAIN_FIELDS = ("data", "label", "scores", "align_by_position")


def _choice(label: str, choices: Mapping[str, str], blank: str = "", help_text: str = "") -> forms.Field:
    options = [*([("", blank)] if blank else []), *choices.items()]
    return forms.ChoiceField(label=label, choices=options, required=not blank, help_text=help_text)


def _several(label: str, choices: Mapping[str, str]) -> forms.Field:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, choices=list(choices.items()), required=False, widget=widget
    )


class TrainingForm(forms.Form):
    def __init__(self, offer: Offer, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        self.fields["data"] = _choice("Data", offer.data)
        self.fields["label"] = _choice("What to estimate", offer.labels)
        if offer.scores:
            self.fields["scores"] = _choice("Exam scores, as further predictors", offer.scores, "None")
        self.setting_names = offer.settings if offer.data else []  # Without data, the page shows no form
        if "features" in self.setting_names:
            features = {name: label for own in offer.features.values() for name, label in own.items()}
            self.fields["features"] = _several(
                "Features; with none ticked, the model takes its own", features
            )
        for name in (name for name in self.setting_names if name != "features"):
            default = getattr(Settings(), name)
            options: dict[str, Any] = {"label": LABELS[name], "initial": default, "required": False}
            if isinstance(default, bool):
                self.fields[name] = forms.BooleanField(**options)
            else:
                number = forms.FloatField if isinstance(default, float) else forms.IntegerField
                self.fields[name] = number(
                    min_value=int(RANGES[name][0]), max_value=int(RANGES[name][1]), **options
                )

    def chosen(self) -> dict[str, Any]:
        given = self.cleaned_data
        settings = {name: given[name] for name in self.setting_names if given[name] is not None}
        return {
            "data": given["data"],
            "label": given["label"],
            "scores": given.get("scores", ""),
            "settings": settings,
        }


class ColumnsForm(forms.Form):
    """Its fields are those of `sheets.Columns`."""

    def __init__(
        self, data: Mapping[str, Any], names: Sequence[str], devices: Mapping[str, str], has_features: bool
    ) -> None:
        super().__init__(data)
        columns = {name: name for name in names}

        self.fields["person"] = _choice("Person", columns)
        self.fields["trial"] = _choice("Text or trial", columns, "None")
        self.fields["label"] = _choice("Label", columns, "None")
        self.fields["correct"] = _choice("Share of right answers, 0 to 1", columns, "None")
        if has_features:
            self.fields["duration"] = _choice("Reading time", columns, "None")
            self.fields["device"] = _choice("Recorded with", devices)
            self.fields["features"] = _several("Features", columns)
        self.fields["scores"] = _several("Exam scores, which a model may use as further predictors", columns)
