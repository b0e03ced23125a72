"""Makes API views from functions that return report rows. Each one's docstring goes in the schema."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.http import HttpResponse
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework_dataclasses.serializers import DataclassSerializer

from readsense_site.courses import access
from readsense_site.people.models import User

Report = Callable[..., Any]
Decorator = Callable[[Report], Callable[..., HttpResponse]]

SECTION = OpenApiParameter("section", description="A section's name. The default is the whole class.")


class UnionSchema(OpenApiSerializerFieldExtension):
    """Describes a row's field such as `float | str`."""

    target_class = "rest_framework_dataclasses.fields.UnionField"

    def map_serializer_field(self, auto_schema: Any, direction: object) -> dict[str, Any]:
        fields = self.target.child_fields.values()
        return {"oneOf": [auto_schema._map_serializer_field(field, direction) for field in fields]}


def endpoint(row_type: type, many: bool, call: Report, *parameters: OpenApiParameter) -> Decorator:
    def make_view(report: Report) -> Callable[..., HttpResponse]:
        def view(request: Request, **ids: int) -> HttpResponse:
            # The rows are plain data already; a serializer would walk each heat cell in Python.
            rows = call(report, request.user, request.query_params, **ids)
            return HttpResponse(msgspec.json.encode(rows), content_type="application/json")

        describe = extend_schema(
            operation_id=report.__name__,
            summary=report.__doc__,
            parameters=list(parameters),
            responses=DataclassSerializer(dataclass=row_type, many=many),
            tags=["courses"],
        )
        return describe(api_view(["GET"])(view))

    return make_view


def about_user(row_type: type, many: bool = False) -> Decorator:
    """The report gets the user."""
    return endpoint(row_type, many, lambda report, user, _query: report(user))


def about_class(row_type: type, many: bool = False) -> Decorator:
    """For staff. The report gets the viewer, then the URL's other ids."""

    def call(report: Report, user: User, query: dict[str, str], course_id: int, **ids: int) -> Any:
        viewer = access.staff_member(user, course_id)
        name = query.get("section")
        viewer.viewed_section = get_object_or_404(viewer.course.sections.all(), name=name) if name else None
        return report(viewer, **ids)

    return endpoint(row_type, many, call, SECTION)


def about_student(row_type: type, many: bool = False) -> Decorator:
    """For staff and the student. The report gets the student, the viewer, then the URL's other ids."""

    def call(report: Report, user: User, _query: object, course_id: int, student_id: int, **ids: int) -> Any:
        viewer, student = access.viewer_and_student(user, course_id, student_id)
        return report(student, viewer, **ids)

    return endpoint(row_type, many, call)
