from collections.abc import Collection
from typing import Any, cast

from django import forms

from analytics.gaze.geometry import PHYSICAL_FIELDS, PIXEL_FIELDS
from analytics.gaze.parameters import Parameters, Thresholds
from readsense_site.lab.models import Picture, Stimulus, WordBoxes

DETECTORS = {
    "auto": "Automatic",
    "adaptive": "Adaptive",
    "ivt": "I-VT (speed threshold)",
    "idt": "I-DT (dispersion threshold)",
    "device": "The device's own events",
}
SCREEN_FIELDS = (*PIXEL_FIELDS, *PHYSICAL_FIELDS)


def positive(label: str, help_text: str = "", required: bool = False) -> forms.FloatField:
    widget = forms.NumberInput(attrs={"step": "any"})
    return forms.FloatField(
        label=label, help_text=help_text, required=required, min_value=0.001, max_value=1e6, widget=widget
    )


def choice(label: str, choices: dict[str, str], help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, help_text=help_text, required="" not in choices)


def marker(label: str) -> forms.CharField:
    widget = forms.TextInput(attrs={"list": "messages", "autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=200, widget=widget)


class ParametersForm(forms.Form):
    width_px = positive("Width (pixels)")
    height_px = positive("Height (pixels)")
    width_mm = positive("Width (mm)")
    height_mm = positive("Height (mm)")
    distance_mm = positive("Distance from the eyes (mm)")
    replaces_screen = forms.BooleanField(label="Use these even where a file gives others", required=False)
    direction = choice(
        "Reading direction",
        {"": "As the data shows", "ltr": "Left to right", "rtl": "Right to left"},
        "A regression runs against it. What you choose holds for every text.",
    )
    trial_start = marker("A trial starts at the message")
    trial_end = marker("A trial ends at the message")
    stimulus_variables = forms.CharField(
        label="Trial variables that name the text", required=False, max_length=200
    )
    detector = choice(
        "Detector",
        DETECTORS,
        "Automatic is adaptive wherever the samples allow, and else the device's events.",
    )
    eye = choice("Eye", {"auto": "The one with more data", "left": "Left", "right": "Right"})
    min_fixation_ms = positive("Shortest fixation (ms)", required=True)
    peak_noises = positive("Adaptive: saccade peak (× noise)", required=True)
    ivt_deg_s = positive("I-VT: speed (°/s)", required=True)
    idt_deg = positive("I-DT: dispersion (°)", required=True)
    idt_window_ms = positive("I-DT: window (ms)", required=True)

    def __init__(self, data: Any, current: Parameters, asked: Collection[str] = ()) -> None:
        self.stored = current.to_json()
        flat = self.stored | self.stored["thresholds"] | self.stored["screen"]
        flat["replaces_screen"] = not current.screen_fills_gaps
        super().__init__(data, initial={name: whole(value) for name, value in flat.items()})
        for name in {field.removeprefix("screen.") for field in asked} & set(self.fields):
            self.fields[name].widget.attrs["class"] = "asked"

    def parameters(self) -> Parameters:
        given = dict(self.cleaned_data)
        screen = self.stored["screen"] | {name: given.pop(name) for name in SCREEN_FIELDS}
        thresholds = {name: given.pop(name) for name in Thresholds.__struct_fields__}
        given["screen_fills_gaps"] = not given.pop("replaces_screen")
        nested = {"screen": screen, "thresholds": thresholds, "direction": given["direction"] or None}
        return Parameters.from_json(self.stored | given | nested)


def whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class StimulusForm(forms.ModelForm):
    class Meta:
        model = Stimulus
        fields = [
            "word_boxes",
            "characters",
            "picture",
            "picture_left_px",
            "picture_top_px",
            "picture_width_px",
        ]
        labels = {
            "characters": "Characters, without spaces",
            "picture_left_px": "Picture's left edge (px)",
            "picture_top_px": "Picture's top edge (px)",
            "picture_width_px": "Picture's width (px)",
        }
        help_texts = {"characters": "Left empty, they are counted in the word boxes."}

    def __init__(self, data: Any, instance: Stimulus) -> None:
        super().__init__(data, instance=instance)
        for name, model in ("word_boxes", WordBoxes), ("picture", Picture):
            own = model._default_manager.filter(upload__study=instance.study_id).select_related("upload")
            field = cast("forms.ModelChoiceField[Any]", self.fields[name])
            field.queryset = own.defer(*("boxes", "words") * (model is WordBoxes)).order_by(
                "upload__path", "pk"
            )
            field.empty_label = "None"
