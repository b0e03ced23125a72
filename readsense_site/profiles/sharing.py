"""A student's choice to share one link's lab results with the course's staff."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q, QuerySet

from readsense_site.courses.consent import log_choice
from readsense_site.courses.models import LAB_RESULTS
from readsense_site.profiles.models import Link


def links_of(student_ids: Iterable[int]) -> QuerySet[Link]:
    """The links of those students who have an account of their own."""
    # Anyone can sign up with any address, so a roster's line counts only on an account that proved it.
    is_proven = Q(roster_entry__enrolment=F("enrolment"), roster_entry__awaits_proof=False)
    # Staff hand out the code to a course-only account, and so could agree in the student's place.
    is_own = Q(enrolment__person__user__email__isnull=False) | Q(enrolment__person__is_simulated=True)
    links = Link.objects.filter(Q(roster_entry=None) | is_proven, is_own, enrolment__in=student_ids)
    return links.select_related("participant__study")


def answerable_links(student_id: int) -> QuerySet[Link]:
    """With a code, staff could move a place to an account of theirs, so researchers must vouch for it."""
    return links_of([student_id]).filter(Q(is_confirmed=True) | Q(is_shared__isnull=False))


def shared_links(student_ids: Iterable[int]) -> QuerySet[Link]:
    """The only way from a course to lab results, for staff and for the student alike."""
    return links_of(student_ids).filter(is_shared=True)


@transaction.atomic
def choose(link: Link, granted: bool) -> None:
    link.is_shared = granted
    if Link.objects.filter(pk=link.pk).exclude(is_shared=granted).update(is_shared=granted):
        log_choice(link.enrolment, LAB_RESULTS, granted, subject=str(link))
