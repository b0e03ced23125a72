"""Studies, uploads, participants and recordings. Each view calls the same function as its page."""

from typing import Any, cast

from django.core.exceptions import TooManyFilesSent
from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.exceptions import ParseError, PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from analytics.errors import InputError
from readsense_site.lab import deleting, files, participants, serializers, studies, uploads
from readsense_site.lab.access import own_studies, own_study, recordings_of
from readsense_site.lab.models import Participant, Recording, Study, Upload
from readsense_site.people.models import User

in_studies = extend_schema(tags=["studies"])


class Endpoint(APIView):
    """An `InputError` becomes a 400."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # Some answers are files

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, TooManyFilesSent):
            error = ParseError(uploads.too_many_files())
        return super().handle_exception(ParseError(str(error)) if isinstance(error, InputError) else error)


class InStudy(Endpoint, generics.GenericAPIView):
    """A view of `self.study`, which only its members reach."""

    # The schema is drawn from views that have no request.
    study = Study(pk=0)
    http_method_names = ["get", "post", "patch", "delete", "head"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.study = own_study(self.user, kwargs["study_id"])


class Replaceable(InStudy):
    """Settings that are replaced whole, by PUT."""

    http_method_names = ["get", "put", "delete", "head"]

    def table(self) -> Upload:
        tables = self.study.uploads.exclude(columns_digest="")
        return generics.get_object_or_404(tables, pk=self.kwargs["upload_id"])


@in_studies
class StudyList(Endpoint, generics.ListCreateAPIView):
    """Your studies. A researcher can create one."""

    queryset = Study.objects.none()
    serializer_class = serializers.StudySerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.user.is_researcher and (request.method == "POST" or not own_studies(self.user).exists()):
            raise PermissionDenied("Only researchers can create studies, and invite others to them.")

    def get_queryset(self) -> QuerySet[Study]:
        return own_studies(self.user)

    def perform_create(self, serializer: BaseSerializer[Study]) -> None:
        serializer.instance = studies.create_study(serializer.validated_data["title"], self.user.person)


@in_studies
class StudyDetail(InStudy, generics.RetrieveDestroyAPIView):
    """A study, and how far its work has come. After an upload, poll until `progress.is_busy` is false."""

    serializer_class = serializers.StudyProgressSerializer

    def get_object(self) -> Study:
        return self.study

    def perform_destroy(self, study: Study) -> None:
        studies.delete_study(study)


@in_studies
class UploadList(InStudy, generics.ListAPIView):
    """The study's files, with what became of each."""

    serializer_class = serializers.UploadSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Upload]:
        return self.study.uploads.order_by("pk")

    @extend_schema(request=serializers.FilesSerializer, responses={202: serializers.ReceiptSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Add recordings, zips, word boxes or pictures. They are read and analysed after the answer."""
        receipt = uploads.receive_request(self.study, request)
        return Response(serializers.ReceiptSerializer(receipt).data, status.HTTP_202_ACCEPTED)


@in_studies
class UploadDetail(InStudy, generics.RetrieveDestroyAPIView):
    """One file. Deleting it also deletes its companions, recordings and results."""

    serializer_class = serializers.UploadSerializer
    lookup_url_kwarg = "upload_id"

    def get_queryset(self) -> QuerySet[Upload]:
        return self.study.uploads.all()

    def perform_destroy(self, upload: Upload) -> None:
        deleting.delete_upload(upload)


@in_studies
class Original(InStudy):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, study_id: int, upload_id: int) -> HttpResponseBase:
        """The file, unchanged."""
        upload = generics.get_object_or_404(self.study.uploads.exclude(file=""), pk=upload_id)
        return files.download(upload.file.open("rb"), upload.name)


class OfParticipants(InStudy):
    serializer_class = serializers.ParticipantSerializer
    lookup_url_kwarg = "participant_id"

    def get_queryset(self) -> QuerySet[Participant]:
        return self.study.participants.prefetch_related("recordings")


@in_studies
class ParticipantList(OfParticipants, generics.ListAPIView):
    """The study's participants."""


@in_studies
class ParticipantDetail(OfParticipants, generics.RetrieveUpdateDestroyAPIView):
    """Correct a code, or erase the participant with every original that holds their data."""

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        participant, given = cast(Participant, serializer.instance), serializer.validated_data
        code = given.get("code", participant.code)
        serializer.instance = participants.rename(participant, code, given.get("merge", False))

    def perform_destroy(self, participant: Participant) -> None:
        participants.erase(participant)


class OfRecordings(InStudy):
    serializer_class = serializers.RecordingSerializer
    lookup_url_kwarg = "recording_id"

    def get_queryset(self) -> QuerySet[Recording]:
        return recordings_of(self.study)


@in_studies
class RecordingList(OfRecordings, generics.ListAPIView):
    """Each participant's recordings, with their quality flags."""


@in_studies
class RecordingDetail(OfRecordings, generics.RetrieveUpdateAPIView):
    """One recording. Give it another participant's code, or a new one, to move it."""

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        if participant := serializer.validated_data.get("participant"):
            participants.reassign(cast(Recording, serializer.instance), participant["code"])
