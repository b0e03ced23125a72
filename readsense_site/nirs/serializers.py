"""What the API answers. What it takes is described from the forms that check it."""

from typing import Any

from django import forms
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from readsense_site.nirs import runs
from readsense_site.nirs.models import Run

JSON_TYPES = {forms.BooleanField: "boolean", forms.FloatField: "number", forms.IntegerField: "integer"}


def schema_of(form: type[forms.Form], *more: type[forms.Form]) -> dict[str, Any]:
    """An OpenAPI object with the forms' fields."""

    def describe(field: Any) -> dict[str, Any]:
        value: dict[str, Any] = {"type": JSON_TYPES.get(type(field), "string")}
        if choices := [choice for choice, _ in getattr(field, "choices", ()) if choice]:
            value = {"type": "integer" if isinstance(choices[0], int) else "string", "enum": choices}
        if isinstance(field, forms.MultipleChoiceField):
            value = {"type": "array", "items": value}
        elif isinstance(field, forms.FloatField):
            value["nullable"] = not field.required
        return value | {"description": ". ".join(filter(None, [field.label, field.help_text]))}

    fields = {name: field for one in (form, *more) for name, field in one.base_fields.items()}
    return {"type": "object", "properties": {name: describe(field) for name, field in fields.items()}}


class ChannelQualitySerializer(serializers.Serializer):
    pair = serializers.CharField()
    distance_mm = serializers.FloatField(allow_null=True)
    coupling = serializers.FloatField(allow_null=True)
    saturated_share = serializers.FloatField(allow_null=True)
    missing_share = serializers.FloatField()
    problems = serializers.ListField(child=serializers.CharField())


class NirsTrialSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="trial.number")
    start_s = serializers.FloatField(source="trial.start_s")
    end_s = serializers.FloatField(source="trial.end_s")
    problem = serializers.CharField(source="trial.problem", help_text="Why it cannot be used, or empty")
    correct = serializers.BooleanField(source="answer.correct", allow_null=True)
    rating = serializers.FloatField(source="answer.rating", allow_null=True)
    text = serializers.CharField(source="answer.text")


class NirsRecordingSerializer(serializers.Serializer):
    description = serializers.DictField(help_text="As `readsense inspect` prints it")
    channels = ChannelQualitySerializer(many=True)
    trials = NirsTrialSerializer(many=True)


class AnswersTableSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="CSV or Excel: participant, trial, and correct or rating")
    preview = serializers.BooleanField(default=False, help_text="Only say what would match")


class AnswerMatchSerializer(serializers.Serializer):
    participant = serializers.CharField()
    trials = serializers.IntegerField()
    matched = serializers.IntegerField()
    answers_without_trial = serializers.IntegerField()


class AnswersPreviewSerializer(serializers.Serializer):
    rows = serializers.IntegerField()
    matched = serializers.IntegerField()
    matches = AnswerMatchSerializer(many=True)
    unknown_codes = serializers.DictField(child=serializers.IntegerField(), help_text="With their rows")


class RunProgressSerializer(serializers.Serializer):
    stage = serializers.CharField()
    share = serializers.FloatField()
    seconds_left = serializers.FloatField(allow_null=True)


class RunSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=", ".join(Run.State.values))
    progress = serializers.SerializerMethodField()
    model_id = serializers.IntegerField(source="predictor.pk", help_text="The model that it trains")
    report = serializers.JSONField(allow_null=True, help_text="That model's report")

    class Meta:
        model = Run
        fields = ["number", "state", "message", "progress", "parameters", "channels", "notes", "report"]
        fields += ["model_id", "created_at", "finished_at"]

    @extend_schema_field(RunProgressSerializer)
    def get_progress(self, run: Run) -> Any:
        return RunProgressSerializer(runs.progress_of(run)).data
