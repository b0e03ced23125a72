"""The access log, as one person reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from readsense_site.privacy.models import Access
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.tables import Row
from readsense_site.web.exports import in_parts


@dataclass
class Look:
    at: datetime
    who: str
    how: str
    what: str
    where: str
    covers: str


def looks_at(subject: Subject, only_personal: bool = False) -> QuerySet[Access]:
    """Newest first."""
    theirs = Q(person=subject.person) | Q(enrolment__in=subject.enrolments)
    theirs |= Q(participant__in=subject.participants)
    if not only_personal:
        theirs |= Q(course__in=[each.course_id for each in subject.enrolments if not each.is_staff])
        theirs |= Q(study__in=[each.study_id for each in subject.participants])
    related = ("viewer", "enrolment__course", "participant__study", "course", "study")
    return Access.objects.filter(theirs).select_related(*related).order_by("-at", "-pk")


def described(access: Access) -> Look:
    own_place = (
        access.enrolment.course if access.enrolment else access.participant and access.participant.study
    )
    return Look(
        access.at,
        str(access.viewer or "Someone who has since left"),
        access.get_way_display(),
        access.what,
        str(own_place or access.course or access.study or "Administration"),
        "Whole class" if access.course else "Whole study" if access.study else "One person",
    )


def oldest_first(looks: QuerySet[Access]) -> QuerySet[Access]:
    return looks.order_by("pk")


def as_rows(subject: Subject) -> Iterator[Row]:
    """Also their own looks as staff, without saying at whom."""
    yield from (vars(described(access)) for access in in_parts(looks_at(subject), oldest_first))
    for access in in_parts(Access.objects.filter(viewer=subject.person), oldest_first):
        look = Look(access.at, str(subject.person), access.get_way_display(), access.what, "", "Other people")
        yield vars(look)
