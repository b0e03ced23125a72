"""The shapes of the API's requests and answers."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from readsense_site.lab.models import Participant, Recording, Study, Upload
from readsense_site.lab.models.studies import CODE_CHARACTERS
from readsense_site.lab.progress import Progress, progress


class ProgressSerializer(serializers.Serializer[Progress]):
    is_busy = serializers.BooleanField(help_text="False once every file is read and every recording analysed")
    files = serializers.IntegerField()
    files_waiting = serializers.IntegerField()
    files_failed = serializers.IntegerField()
    files_needing_mapping = serializers.IntegerField()
    recordings = serializers.IntegerField()
    recordings_waiting = serializers.IntegerField()
    recordings_failed = serializers.IntegerField()


class StudySerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        fields = ["id", "title", "is_simulated", "created_at"]
        read_only_fields = ["is_simulated"]


class StudyProgressSerializer(StudySerializer):
    progress = serializers.SerializerMethodField()

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "progress"]

    @extend_schema_field(ProgressSerializer)
    def get_progress(self, study: Study) -> Any:
        return ProgressSerializer(progress(study)).data


class UploadSerializer(serializers.ModelSerializer[Upload]):
    state = serializers.CharField(help_text=f"One of {', '.join(Upload.State.values)}")

    class Meta:
        model = Upload
        fields = ["id", "path", "size_bytes", "sha256", "state", "message", "archive", "table", "created_at"]


@extend_schema_field({"type": "string", "format": "binary"})
class BinaryField(serializers.FileField):
    pass


class FilesSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=BinaryField())
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each file's path with its folders, in order"
    )


class ReceiptSerializer(serializers.Serializer[Any]):
    added = UploadSerializer(many=True)
    repeats = UploadSerializer(many=True, help_text="Files that the study had already")


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    merge = serializers.BooleanField(
        write_only=True, required=False, help_text="Join the participant who has this code already"
    )

    class Meta:
        model = Participant
        fields = ["id", "code", "recordings", "merge"]
        read_only_fields = ["recordings"]


class RecordingSerializer(serializers.ModelSerializer[Recording]):
    participant = serializers.CharField(source="participant.code", max_length=CODE_CHARACTERS)
    state = serializers.CharField(read_only=True, help_text=f"One of {', '.join(Recording.State.values)}")
    flags = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Recording
        read_only_fields = ["upload", "kind", "format", "rate_hz", "duration_s", "message"]
        fields = ["id", "participant", *read_only_fields, "state", "flags"]
