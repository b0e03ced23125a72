"""The shapes of the eye-tracking API. Parameters and mappings are checked by `analytics`, as on the pages."""

from typing import Any, cast

import msgspec.inspect
from rest_framework import serializers

from analytics.formats.gaze.mapping import ColumnMapping
from analytics.gaze.indicators import MEASURES
from analytics.gaze.parameters import Parameters
from readsense_site.lab.models import GazeResult, Picture, Stimulus, Trial, WordBoxes

TYPE_NAMES = {
    msgspec.inspect.FloatType: "number",
    msgspec.inspect.BoolType: "boolean",
    msgspec.inspect.StrType: "string",
}


def schema_of(shape: msgspec.inspect.Type) -> dict[str, Any]:
    """In OpenAPI 3.0, which spells "or null" otherwise than msgspec's own JSON Schema."""
    match shape:
        case msgspec.inspect.StructType(fields=fields) | msgspec.inspect.DataclassType(fields=fields):
            return {"type": "object", "properties": {field.name: schema_of(field.type) for field in fields}}
        case msgspec.inspect.UnionType(types=(optional, _)):
            return schema_of(optional) | {"nullable": True}
        case msgspec.inspect.LiteralType(values=values):
            return {"type": "string", "enum": list(values)}
    return {"type": TYPE_NAMES[type(shape)]}


PARAMETERS = schema_of(msgspec.inspect.type_info(Parameters))
COLUMN_MAPPING = schema_of(msgspec.inspect.type_info(ColumnMapping))
ROWS = "Rows of the exported table"


class QuestionSerializer(serializers.Serializer[Any]):
    need = serializers.CharField()
    text = serializers.CharField()
    parameters = serializers.ListField(child=serializers.CharField(), source="fields")
    measures = serializers.ListField(child=serializers.CharField(), help_text="What waits for the answer")
    recordings = serializers.IntegerField()


class ReaderSerializer(serializers.Serializer[Any]):
    participant = serializers.CharField(source="participant.code")
    trials = serializers.IntegerField()

    def get_fields(self) -> dict[str, Any]:
        means = {
            measure.name: serializers.FloatField(
                source=f"means.{measure.name}",
                allow_null=True,
                help_text=f"{measure.label}, mean over trials",
            )
            for measure in MEASURES
        }
        return super().get_fields() | means


class GazeResultSerializer(serializers.ModelSerializer[GazeResult]):
    trials = serializers.SlugRelatedField[Trial]("row", many=True, read_only=True, help_text=ROWS)

    class Meta:
        model = GazeResult
        fields = [
            "method_version",
            "parameters",
            "loss",
            "precision_deg",
            "accuracy_deg",
            "unavailable",
            "trials",
        ]


class TrialTablesSerializer(serializers.Serializer[Any]):
    trial = serializers.DictField()
    words = serializers.ListField(child=serializers.DictField(), help_text=ROWS)
    fixations = serializers.ListField(child=serializers.DictField(), help_text=ROWS)
    saccades = serializers.ListField(child=serializers.DictField(), help_text=ROWS)
    blinks = serializers.ListField(child=serializers.DictField(), help_text=ROWS)


class OfSameStudy(serializers.PrimaryKeyRelatedField[Any]):
    def get_queryset(self) -> Any:
        return cast(Any, super().get_queryset()).filter(upload__study=self.context["view"].study)


class StimulusSerializer(serializers.ModelSerializer[Stimulus]):
    serializer_related_field = OfSameStudy

    class Meta:
        model = Stimulus
        read_only_fields = ["name", "title"]
        fields = ["id", *read_only_fields, "word_boxes", "characters", "picture"]
        fields += ["picture_left_px", "picture_top_px", "picture_width_px"]


class WordBoxesSerializer(serializers.ModelSerializer[WordBoxes]):
    class Meta:
        model = WordBoxes
        fields = ["id", "upload", "name", "words", "boxes"]


class PictureSerializer(serializers.ModelSerializer[Picture]):
    class Meta:
        model = Picture
        fields = ["id", "upload", "width_px", "height_px"]
