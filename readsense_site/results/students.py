"""One student's visit results become their summaries, per page and over the course."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from readsense_site.courses import changes
from readsense_site.courses.models import Enrolment
from readsense_site.results.interests import find_interests
from readsense_site.results.models import StudentPageSummary, StudentSummary, VisitResult
from readsense_site.results.tally import Tally, add_up
from readsense_site.results.visits import METHOD_VERSION, analyse
from readsense_site.tracking.models import Visit


def outdated(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    current = VisitResult.objects.filter(input_revision=F("visit__revision"), method_version=METHOD_VERSION)
    return visits.filter(revision__gt=0).exclude(pk__in=current.filter(visit__in=visits).values("pk"))


def update_student(student: Enrolment) -> None:
    by_page: dict[int, list[Visit]] = {}
    for visit in outdated(student.visits.all()).select_related("page"):
        by_page.setdefault(visit.page_id, []).append(visit)
    for page_id, visits in by_page.items():
        fresh = [analyse(visit) for visit in visits]
        kept = VisitResult.objects.filter(visit__enrolment=student, visit__page=page_id).exclude(
            visit__in=visits
        )
        summary = summarise_page([*kept.select_related("visit").defer("timeline", "gaze_tally"), *fresh])
        readers = StudentPageSummary.objects.filter(page=page_id).count()
        with transaction.atomic():
            for result in fresh:
                result.save()
            student.page_summaries.filter(page=page_id).delete()
            if summary:
                summary.save()
            changes.pages_changed([page_id], changes.class_delay_s(readers))
    overall = summarise_course(student)
    students = Enrolment.objects.filter(course=student.course_id).count()
    with transaction.atomic():
        overall.save()
        changes.course_changed(student.course_id, changes.class_delay_s(students))


def summarise_page(results: Sequence[VisitResult]) -> StudentPageSummary | None:
    """None for a page that was only ever open in a hidden tab."""
    read = sorted(
        (result for result in results if result.reading_s), key=lambda result: result.visit.started_at
    )
    if not read:
        return None
    latest = read[-1]
    return StudentPageSummary(
        enrolment_id=latest.visit.enrolment_id,
        page_id=latest.visit.page_id,
        visits=len(read),
        reading_s=sum(result.reading_s for result in read),
        progress=max(result.progress for result in read),
        last_read_at=max(result.ended_at for result in read),
        daily_s=merged(
            {str(timezone.localdate(result.visit.started_at)): result.reading_s} for result in read
        ),
        layout=next((result.layout for result in reversed(read) if result.layout), []),
        tally=add_up(Tally.from_bytes(result.tally) for result in read).to_bytes(),
    )


def summarise_course(student: Enrolment) -> StudentSummary:
    pages = list(student.page_summaries.defer("layout"))
    focus = add_up(Tally.from_bytes(page.tally, only=["focus_s"]) for page in pages)
    interests = find_interests(student, focus)
    return StudentSummary(
        enrolment=student,
        pages=len(pages),
        reading_s=sum(page.reading_s for page in pages),
        progress=fmean(page.progress for page in pages) if pages else None,
        last_read_at=max((page.last_read_at for page in pages), default=None),
        daily_s=merged(page.daily_s for page in pages),
        main_topic_id=interests.areas[0]["topic"] if interests.areas else None,
        topics=interests.topics,
        areas=interests.areas,
        tally=Tally(interests.block_ids, {"matrix": interests.matrix}, focus.totals).to_bytes(),
    )


def merged(seconds: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for part in seconds:
        total.update(part)
    return dict(total)
