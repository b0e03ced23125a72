"""What the page of one person's data does, whoever opened it."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest

from readsense_site.courses.consent import keeping_period
from readsense_site.privacy.access_report import described, looks_at
from readsense_site.privacy.erasure import duties_of
from readsense_site.privacy.subjects import Subject
from readsense_site.web.listing import Listing

LOOKS_PER_PAGE = 15
CONFIRMATION = "erase"
NOT_CONFIRMED = f"Nothing was erased. Type “{CONFIRMATION}” to confirm."


def overview(request: HttpRequest, subject: Subject) -> dict[str, Any]:
    only_personal = "personal" in request.GET
    page = Paginator(looks_at(subject, only_personal), LOOKS_PER_PAGE).get_page(request.GET.get("page"))
    enrolments = subject.person.enrolments.select_related("course").annotate(visit_count=Count("visits"))
    return {
        "subject": subject,
        "enrolments": enrolments.order_by("course__title"),
        "period": keeping_period(),
        "duties": duties_of(subject.person),
        "listing": Listing(page, "", ""),
        "looks": [described(access) for access in page],
        "only_personal": only_personal,
    }


def is_confirmed(request: HttpRequest) -> bool:
    return request.POST.get("confirmation", "").strip().casefold() == CONFIRMATION
