"""The eye-tracking pages' data and settings, as JSON."""

from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, status
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from analytics.gaze.parameters import Parameters
from readsense_site.lab import mappings
from readsense_site.lab.access import recordings_of
from readsense_site.lab.api import InStudy, Replaceable
from readsense_site.lab.gaze import GAZE, downloads, parameters, reports, serializers, stimuli
from readsense_site.lab.gaze.mapping import checked_mapping
from readsense_site.lab.gaze.serializers import COLUMN_MAPPING, PARAMETERS
from readsense_site.lab.models import GazeResult, Picture, Recording, Stimulus, Trial, WordBoxes

in_gaze = extend_schema(tags=["eye tracking"])
gives_parameters = extend_schema(responses={200: PARAMETERS})
takes_parameters = extend_schema(request={"application/json": PARAMETERS}, responses={200: PARAMETERS})


@in_gaze
class Columns(Replaceable):
    @extend_schema(request={"application/json": COLUMN_MAPPING}, responses={200: COLUMN_MAPPING})
    def put(self, request: Request, study_id: int, upload_id: int) -> Response:
        """Say what a table's columns hold. The study reads every table with the same columns so."""
        upload = self.table()
        settings = checked_mapping(request.data, upload.table["columns"]).to_json()
        mappings.remember_mapping(upload, GAZE, settings)
        return Response(settings)


@in_gaze
class StudyParameters(Replaceable):
    @gives_parameters
    def get(self, request: Request, study_id: int) -> Response:
        """Screen, reading direction, trial markers, detector and thresholds."""
        return Response(parameters.study_parameters(self.study).to_json())

    @takes_parameters
    def put(self, request: Request, study_id: int) -> Response:
        """Analyse the study again with these. What is left out takes its default."""
        parameters.set_study_parameters(self.study, given := Parameters.from_json(cast(Any, request.data)))
        return Response(given.to_json())


@in_gaze
class OwnParameters(Replaceable):
    def recording(self) -> Recording:
        return get_object_or_404(recordings_of(self.study, GAZE), pk=self.kwargs["recording_id"])

    @gives_parameters
    def get(self, request: Request, **_: int) -> Response:
        """The recording's own parameters, or else the study's."""
        return Response(parameters.recording_parameters(self.recording()).to_json())

    @takes_parameters
    def put(self, request: Request, **_: int) -> Response:
        """Analyse this recording with parameters of its own."""
        parameters.set_recording_parameters(
            self.recording(), given := Parameters.from_json(cast(Any, request.data))
        )
        return Response(given.to_json())

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **_: int) -> Response:
        """Follow the study's parameters again."""
        parameters.set_recording_parameters(self.recording(), None)
        return Response(status=status.HTTP_204_NO_CONTENT)


@in_gaze
class Questions(InStudy, generics.ListAPIView):
    """What some measures need, and neither the files nor the researcher have given."""

    serializer_class = serializers.QuestionSerializer
    pagination_class = None

    def get_queryset(self) -> Any:
        return reports.questions(reports.results_of(self.study))


@in_gaze
class Indicators(InStudy, generics.ListAPIView):
    """The indicators of each participant."""

    serializer_class = serializers.ReaderSerializer

    def get_queryset(self) -> Any:
        return reports.readers(reports.results_of(self.study))


@in_gaze
class Result(InStudy, generics.RetrieveAPIView):
    """A recording's quality, the parameters used, and the indicators of each trial."""

    serializer_class = serializers.GazeResultSerializer
    lookup_field, lookup_url_kwarg = "recording", "recording_id"

    def get_queryset(self) -> QuerySet[GazeResult]:
        return reports.results_of(self.study)


@in_gaze
class TrialDetail(InStudy):
    serializer_class = serializers.TrialTablesSerializer

    def get(self, request: Request, study_id: int, recording_id: int, number: int) -> Response:
        """One trial's words and events. The first trial is number 1."""
        from readsense_site.lab.gaze.trials import rows_of

        trials = Trial.objects.filter(
            result__in=reports.results_of(self.study).filter(recording=recording_id)
        )
        trial = get_object_or_404(trials.select_related("result"), index=number - 1)
        tables = {
            name: rows_of(trial, name).to_dicts() for name in ("words", "fixations", "saccades", "blinks")
        }
        return Response({"trial": trial.row, **tables})


class OfStimuli(InStudy):
    serializer_class = serializers.StimulusSerializer
    lookup_url_kwarg = "stimulus_id"

    def get_queryset(self) -> QuerySet[Stimulus]:
        return reports.stimuli_of(self.study)


@in_gaze
class StimulusList(OfStimuli, generics.ListAPIView):
    """The texts that the trials show, with the files matched to them."""


@in_gaze
class StimulusDetail(OfStimuli, generics.RetrieveUpdateAPIView):
    """Choose a text's word boxes and picture, or give its length."""

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        stimulus = cast(Stimulus, serializer.instance)
        for name, value in serializer.validated_data.items():
            setattr(stimulus, name, value)
        stimuli.save_stimulus(stimulus, serializer.validated_data)


@in_gaze
class WordBoxList(InStudy, generics.ListAPIView):
    """The word boxes in the study's files."""

    serializer_class = serializers.WordBoxesSerializer

    def get_queryset(self) -> QuerySet[WordBoxes]:
        return WordBoxes.objects.filter(upload__study=self.study).order_by("pk")


@in_gaze
class PictureList(InStudy, generics.ListAPIView):
    """The pictures among the study's files."""

    serializer_class = serializers.PictureSerializer

    def get_queryset(self) -> QuerySet[Picture]:
        return Picture.objects.filter(upload__study=self.study).order_by("pk")


@in_gaze
class Export(InStudy):
    @extend_schema(
        parameters=[
            OpenApiParameter("table", str, "path", enum=list(downloads.TABLES)),
            OpenApiParameter("ending", str, "path", enum=list(downloads.CONTENT_TYPES)),
        ],
        responses={(200, kind): OpenApiTypes.BINARY for kind in downloads.CONTENT_TYPES.values()},
    )
    def get(self, request: Request, study_id: int, table: str, ending: str) -> HttpResponseBase:
        """A tidy table of the whole study. Each row carries the parameters that made it."""
        return downloads.table_response(self.study, table, ending)
