"""Models over JSON, alike in a study and in a course. Each view calls the same function as its page."""

from dataclasses import asdict, dataclass, field
from typing import Any, cast

import msgspec
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import PermissionDenied
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from analytics.errors import InputError
from readsense_site.courses.groups import Group
from readsense_site.courses.models import Course
from readsense_site.lab.api import Endpoint
from readsense_site.predictions import (
    course_data,
    estimate_table,
    labels,
    model_files,
    reports,
    sheets,
    training,
)
from readsense_site.predictions.access import own_application, own_applications, own_place, own_target
from readsense_site.predictions.models import Predictor
from readsense_site.predictions.offers import Offer, offers
from readsense_site.predictions.places import INFERENCE_OFF, Place

ESTIMATES_AT_ONCE = 1000
STUDENTS_AT_ONCE = 100
CURSOR = OpenApiParameter(
    "cursor", description="Part of the address in `next`, which is null on the last page."
)


@dataclass
class TrainingChoice:
    """The keys come from `offers/`."""

    kind: str
    data: str
    label: str
    scores: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass
class ApplyingChoice:
    """`place`, such as "study:3", is by default the model's own."""

    data: str
    place: str = ""


@dataclass
class ModelReport:
    model: reports.ModelRow
    report: dict[str, Any] | None
    applications: list[reports.ApplicationRow]


@dataclass
class AppliedModel:
    application: reports.ApplicationRow
    estimates: list[estimate_table.EstimateRow]
    next: str | None


@dataclass
class PathClass:
    visit_id: int
    name: str


@dataclass
class PathRow:
    visit_id: int
    student_id: int
    page_id: int
    name: str


@dataclass
class PathList:
    paths: list[PathRow]
    next: str | None


class SheetUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    holds = serializers.ChoiceField(["labels", "features"], default="labels")
    columns = serializers.JSONField(required=False, help_text="Corrections to the proposed columns")
    confirm = serializers.BooleanField(default=False, help_text="Without it, only the preview is given")


class ModelUploadSerializer(serializers.Serializer):
    file = serializers.FileField()


def described(answer: type | None, body: type | None = None, many: bool = False, **more: Any) -> Any:
    shape: Any = answer and DataclassSerializer(dataclass=answer, many=many)
    return extend_schema(
        **{"request": body and DataclassSerializer(dataclass=body, many=many), "responses": shape, **more}
    )


def reply(rows: object, code: int = status.HTTP_200_OK) -> Response:
    return Response(msgspec.to_builtins(rows), code)


def parsed(data: object, shape: Any) -> Any:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


def one_page(request: Request, rows: QuerySet[Any], size: int) -> tuple[list[int], str | None]:
    """Ids, and the address of the next page. By cursor, so that a withdrawal between pages hides no row."""
    pages = CursorPagination()
    pages.ordering, pages.page_size = "pk", size
    found = pages.paginate_queryset(rows.values("pk"), request) or []
    return [row["pk"] for row in found], pages.get_next_link()


@extend_schema(tags=["models"])
class InPlace(Endpoint):
    """For a study's members and a course's staff."""

    place: Place

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.place = own_place(self.user, kwargs.get("study_id"), kwargs.get("course_id", 0))
        if self.place.is_off:
            raise PermissionDenied(INFERENCE_OFF)

    def model(self) -> Predictor:
        return get_object_or_404(self.place.predictors, pk=self.kwargs["model_id"])


class Offers(InPlace):
    @described(Offer, many=True)
    def get(self, request: Request, **_: int) -> Response:
        """The kinds of model, and the data and labels that each can be trained on."""
        return reply(offers(self.place))


class ModelList(InPlace):
    @described(reports.ModelRow, many=True)
    def get(self, request: Request, **_: int) -> Response:
        """The models, newest first."""
        return reply([reports.model_row(self.place, model) for model in self.place.predictors])

    @described(reports.ModelRow, TrainingChoice)
    def post(self, request: Request, **_: int) -> Response:
        """Start training. Poll the model until its state is no longer "working"."""
        model = training.start_training(self.place, **asdict(parsed(request.data, TrainingChoice)))
        return reply(reports.model_row(self.place, model), status.HTTP_201_CREATED)


class ModelDetail(InPlace):
    @described(ModelReport)
    def get(self, request: Request, **_: int) -> Response:
        """A model, its report, and where it has been applied."""
        model = self.model()
        applications = [reports.application_row(one) for one in own_applications(self.user, model)]
        row, report = reports.model_row(self.place, model), reports.named_report(self.place, model)
        return reply(ModelReport(row, report, applications))

    @described(None)
    def delete(self, request: Request, **_: int) -> Response:
        """Delete a model and its estimates, or stop its training."""
        training.delete(self.model())
        return Response(status=status.HTTP_204_NO_CONTENT)


class TrainAgain(InPlace):
    @described(reports.ModelRow)
    def post(self, request: Request, **_: int) -> Response:
        """Train again, on the data as it is now."""
        training.ask_to_train_again(self.model())
        return reply(reports.model_row(self.place, self.model()))


class ModelFile(InPlace):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, **_: int) -> HttpResponseBase:
        """The saved model, for `analytics.models.Model.from_bytes`."""
        return model_files.download(self.model())


class UploadModel(InPlace):
    parser_classes = [MultiPartParser]

    @described(reports.ModelRow, request=ModelUploadSerializer)
    def post(self, request: Request, **_: int) -> Response:
        """Take in a saved model, which can then be applied."""
        (form := ModelUploadSerializer(data=request.data)).is_valid(raise_exception=True)
        sent = form.validated_data["file"]
        model = model_files.upload_model(self.place, sent.name, sent.read())
        return reply(reports.model_row(self.place, model), status.HTTP_201_CREATED)


class Apply(InPlace):
    @described(reports.ApplicationRow, ApplyingChoice)
    def post(self, request: Request, **_: int) -> Response:
        """Apply a model. Poll the application until its state is no longer "working"."""
        model, choice = self.model(), parsed(request.data, ApplyingChoice)
        target = own_target(self.user, self.place, choice.place or self.place.key)
        application = training.start_applying(model, target, choice.data)
        return reply(reports.application_row(application), status.HTTP_201_CREATED)


class Estimates(InPlace):
    @described(AppliedModel, parameters=[CURSOR])
    def get(self, request: Request, model_id: int, application_id: int, **_: int) -> Response:
        """The estimates, a page at a time, with the neighbours behind each class."""
        application = own_application(self.user, self.place, model_id, application_id)
        table = estimate_table.EstimateTable(application)
        ids, following = one_page(request, table.estimates, ESTIMATES_AT_ONCE)
        rows = table.rows(table.estimates.filter(pk__in=ids))
        return reply(AppliedModel(reports.application_row(application), list(rows), following))


class Sheets(InPlace):
    parser_classes = [MultiPartParser]

    @described(sheets.Preview, request=SheetUploadSerializer)
    def post(self, request: Request, **_: int) -> Response:
        """Preview a table of labels, exam scores or features, and with `confirm` import it."""
        (form := SheetUploadSerializer(data=request.data)).is_valid(raise_exception=True)
        sent = form.validated_data
        table = sheets.open_table(sent["file"].read())
        proposed = asdict(sheets.propose(self.place, table, sent["holds"] == "features"))
        columns = parsed(proposed | parsed(sent.get("columns", {}), dict[str, Any]), sheets.Columns)
        return reply(sheets.import_table(self.place, sent["file"].name, table, columns, sent["confirm"]))


class SheetDetail(InPlace):
    @described(None)
    def delete(self, request: Request, sheet_id: int, **_: int) -> Response:
        """Delete a table, with the models that learnt from it."""
        sheets.delete_sheet(get_object_or_404(self.place.sheets, pk=sheet_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Paths(InPlace):
    @described(PathList, parameters=[CURSOR])
    def get(self, request: Request, **_: int) -> Response:
        """Each student's main visit to each page, with the class that staff gave it, a page at a time."""
        course = cast(Course, self.place.owner)
        student_ids, following = one_page(request, Group(course).sharing, STUDENTS_AT_ONCE)
        return reply(
            PathList([PathRow(*one) for one in course_data.main_visits(course, student_ids)], following)
        )

    @described(None, PathClass, many=True)
    def post(self, request: Request, **_: int) -> Response:
        """Give classes to visits. An empty name takes one away."""
        given = parsed(request.data, list[PathClass])
        labels.set_classes(cast(Course, self.place.owner), {one.visit_id: one.name for one in given})
        return Response(status=status.HTTP_204_NO_CONTENT)
