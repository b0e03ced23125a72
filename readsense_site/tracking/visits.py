"""Opening a visit: the checks that are made once, before any of its batches."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated

import msgspec
from django.db.models import Sum
from django.db.models.functions import Length
from django.utils import timezone

from readsense_site.courses.models import Course, Page
from readsense_site.tracking.origins import sending_site
from readsense_site.tracking.rates import Allowance, allowance_of
from readsense_site.tracking.refusals import Refused, no_consent
from readsense_site.tracking.tokens import TOKEN_LIFETIME, credentials, require_holder

MAX_PAGES_PER_COURSE = 2_000

PagePath = Annotated[str, msgspec.Meta(min_length=1, max_length=300)]


class Hello(msgspec.Struct):
    token: str
    visit: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32}\Z")]
    page: PagePath
    age_ms: float


@dataclass(slots=True)
class OpenVisit:
    id: int
    enrolment_id: int
    allowance: Allowance
    stored_bytes: int
    credentials: str = field(repr=False)


def open_visit(hello: Hello, headers: Mapping[str, str]) -> OpenVisit:
    reader = require_holder(hello.token)
    origin = sending_site(reader.course, headers)
    if not reader.shares_activity:
        raise no_consent()
    if reader.is_shut_out:
        raise Refused("token", "This course no longer takes anonymous readers.")
    allowance = allowance_of(reader.pk)
    allowance.spend(0)
    # A clock that was set back or forward must not lose the visit.
    age = timedelta(seconds=min(max(hello.age_ms / 1000, 0), TOKEN_LIFETIME.total_seconds()))
    visit, is_new = reader.visits.get_or_create(
        browser_id=hello.visit,
        defaults={"page": find_page(reader.course, origin, hello.page), "started_at": timezone.now() - age},
    )
    stored_bytes = 0 if is_new else visit.batches.aggregate(size=Sum(Length("data"), default=0))["size"]
    return OpenVisit(visit.pk, reader.pk, allowance, stored_bytes, credentials(reader))


def find_page(course: Course, origin: str, path: str) -> Page:
    if page := course.pages.filter(origin=origin, path=path).first():
        return page
    if not origin:
        raise Refused("origin", "This reading has been deleted.")
    if course.pages.count() >= MAX_PAGES_PER_COURSE:
        raise Refused("size", f"The course has reached its limit of {MAX_PAGES_PER_COURSE:,} pages.")
    return course.pages.get_or_create(origin=origin, path=path)[0]
