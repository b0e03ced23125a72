"""The students that a class view covers: a whole course, or one of its sections."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from readsense_site.courses import changes
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.people.models import Person


@dataclass(frozen=True)
class Group:
    course: Course
    section_id: int | None = None

    @property
    def students(self) -> QuerySet[Enrolment]:
        if not self.section_id:
            return self.course.enrolments.exclude(role=Role.STAFF)
        # From the section's side, or SQLite would go through the whole course for each section.
        members = Enrolment.objects.filter(sections=self.section_id, sections__course=self.course)
        return members.exclude(role=Role.STAFF)

    def by_name(self, *fields: str) -> list[tuple[Any, ...]]:
        """Each student's id, name and `fields`. Whole models would take most of a large class's page."""
        rows = self.students.order_by("person__name", "pk").values_list(
            "pk", "person", "person__name", *fields
        )
        return [(pk, name or str(Person(pk=person_id)), *rest) for pk, person_id, name, *rest in rows]

    @property
    def sharing(self) -> QuerySet[Enrolment]:
        """Those whose reading staff may see now."""
        return self.students.filter(shares_activity=True)

    @property
    def sharing_gaze(self) -> QuerySet[Enrolment]:
        return self.sharing.filter(shares_gaze=True) if settings.CAMERA_ALLOWED else self.sharing.none()


def viewed_group(viewer: Enrolment) -> Group:
    return Group(viewer.course, viewer.viewed_section_id)


def all_groups(course: Course) -> list[Group]:
    return [Group(course), *(Group(course, pk) for pk in course.sections.values_list("pk", flat=True))]


@transaction.atomic
def set_sections(course: Course, names_by_student_id: Mapping[int, Iterable[str]]) -> None:
    """Replace these students' sections. A section that is left empty goes."""
    pairs = {(student_id, name) for student_id, names in names_by_student_id.items() for name in names}
    ids = {
        name: course.sections.get_or_create(name=name)[0].pk for name in sorted({name for _, name in pairs})
    }
    membership = Enrolment.sections.through
    membership.objects.filter(enrolment__in=names_by_student_id).delete()
    membership.objects.bulk_create(membership(enrolment_id=pk, section_id=ids[name]) for pk, name in pairs)
    course.sections.filter(students=None).delete()
    changes.class_changed(course)
