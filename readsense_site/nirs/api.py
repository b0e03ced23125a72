"""The fNIRS pages' data and actions, as JSON. Each view calls the same function as its page."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from readsense_site.lab import mappings
from readsense_site.lab.access import recordings_of
from readsense_site.lab.api import InStudy, Replaceable
from readsense_site.nirs import answers, planning, reports, runs, serializers
from readsense_site.nirs.forms import (
    RUN_DEFAULTS,
    ExclusionForm,
    PreparationForm,
    RunForm,
    exclusion_form,
    preparation_form,
)
from readsense_site.nirs.mapping import MappingForm, mapping_form, proposed_mapping
from readsense_site.nirs.models import NIRS, Run, Signals
from readsense_site.nirs.preparation import preparation_of, prepare
from readsense_site.nirs.trials import recording_trials

in_nirs = extend_schema(tags=["fNIRS"])
PREPARATION = serializers.schema_of(PreparationForm, ExclusionForm)
MAPPING = serializers.schema_of(MappingForm)


def checked(
    request: Request, defaults: Mapping[str, Any], *makers: Callable[[Any], forms.Form]
) -> dict[str, Any]:
    """The request's JSON object over the defaults, as the forms clean it."""
    if not isinstance(request.data, dict):
        raise ValidationError("Send a JSON object.")
    errors: dict[str, Any] = {
        name: ["There is no such setting."] for name in request.data if name not in defaults
    }
    cleaned: dict[str, Any] = {}
    for make in makers:
        form = make({**defaults, **request.data})
        errors |= form.errors
        cleaned |= form.cleaned_data
    if errors:
        raise ValidationError(errors)
    return cleaned


@in_nirs
class Settings(InStudy):
    parser_classes = [JSONParser]

    @extend_schema(responses={200: PREPARATION})
    def get(self, request: Request, study_id: int) -> Response:
        """Preprocessing, the markers of trials, and excluded channels."""
        return Response(asdict(preparation_of(self.study)))

    @extend_schema(request={"application/json": PREPARATION}, responses={200: PREPARATION})
    def patch(self, request: Request, study_id: int) -> Response:
        """Change some of them. Then poll the study until `progress.is_busy` is false."""
        makers = partial(preparation_form, self.study), partial(exclusion_form, self.study)
        prepare(self.study, **checked(request, asdict(preparation_of(self.study)), *makers))
        return self.get(request, study_id)


@in_nirs
class Columns(Replaceable):
    parser_classes = [JSONParser]

    @extend_schema(request={"application/json": MAPPING}, responses={200: MAPPING})
    def put(self, request: Request, study_id: int, upload_id: int) -> Response:
        """Say what a haemoglobin table's columns hold. What is left out follows their names."""
        upload = self.table()
        mapping = checked(request, proposed_mapping(upload), partial(mapping_form, upload))
        mappings.remember_mapping(upload, NIRS, mapping)
        return Response(mapping)


@in_nirs
class RecordingDetail(InStudy):
    serializer_class = serializers.NirsRecordingSerializer

    def get(self, request: Request, study_id: int, recording_id: int) -> Response:
        """A recording's markers, channel quality and trials."""
        signals = get_object_or_404(
            Signals.objects.filter(recording__in=recordings_of(self.study)), recording=recording_id
        )
        trials = recording_trials(self.study, signals.recording)
        parts = {"description": signals.description, "channels": signals.quality, "trials": trials}
        return Response(self.get_serializer(parts).data)


@in_nirs
class Answers(InStudy):
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.AnswersTableSerializer, responses=serializers.AnswersPreviewSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Add a table of answers and self-ratings. It replaces those of the participants in it."""
        given = serializers.AnswersTableSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        preview = answers.preview_table(self.study, answers.open_table(given.validated_data["file"].read()))
        if not given.validated_data["preview"]:
            answers.store(self.study, preview)
        return Response(serializers.AnswersPreviewSerializer(preview).data)


class OfRuns(InStudy):
    parser_classes = [JSONParser]
    serializer_class: Any = serializers.RunSerializer
    lookup_field = "number"

    def get_queryset(self) -> QuerySet[Run]:
        return runs.of_study(self.study)

    def finished_run(self) -> Run:
        return get_object_or_404(self.get_queryset(), number=self.kwargs["number"], state=Run.State.DONE)


@in_nirs
class RunList(OfRuns, generics.ListAPIView):
    """The study's runs, newest first."""

    @extend_schema(
        request={"application/json": serializers.schema_of(RunForm)},
        responses={201: serializers.RunSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """Start a run. What is left out takes the paper's setting."""
        run = planning.start_run(self.study, **checked(request, RUN_DEFAULTS, RunForm))
        return Response(self.get_serializer(run).data, status.HTTP_201_CREATED)


@in_nirs
class RunDetail(OfRuns, generics.RetrieveDestroyAPIView):
    """A run's progress and, once it is done, its report."""

    def perform_destroy(self, run: Run) -> None:
        runs.delete(run)


@in_nirs
class Cancel(OfRuns):
    @extend_schema(request=None)
    def post(self, request: Request, **_: int) -> Response:
        """Stop a run, keeping what it has done."""
        runs.stop(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)


@in_nirs
class Resume(OfRuns):
    @extend_schema(request=None)
    def post(self, request: Request, **_: int) -> Response:
        """Go on with a run that was cancelled or failed."""
        runs.resume(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)


@in_nirs
class HeldOut(OfRuns):
    pagination_class = None

    @extend_schema(responses=DataclassSerializer(dataclass=reports.HeldOutPrediction, many=True))
    def get(self, request: Request, **_: int) -> Response:
        """Each labelled trial's held-out prediction, to check the report by. Estimates are its model's."""
        return Response([vars(row) for row in reports.held_out(self.finished_run())])


@in_nirs
class Export(OfRuns):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, **_: int) -> HttpResponseBase:
        """Features, held-out predictions, the report and the parameters."""
        return reports.download(self.finished_run())
