"""Students' summaries become the class's. Only students who share their activity now are counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

import msgspec
import numpy as np
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Exact
from django.utils import timezone
from numpy.typing import ArrayLike

from readsense_site.courses import changes
from readsense_site.courses.blocks import NO_BLOCK
from readsense_site.courses.groups import Group
from readsense_site.courses.models import Page
from readsense_site.results.gaze import add_up_gaze
from readsense_site.results.models import (
    CourseSummary,
    PageSummary,
    StudentPageSummary,
    StudentSummary,
    VisitResult,
)
from readsense_site.results.students import merged
from readsense_site.results.tally import Stored, Tally, add_up
from readsense_site.results.visits import SEEN_S
from readsense_site.tracking.models import Visit

# Pages often end in credits or links that nobody scrolls to.
FINISHED_PROGRESS = 0.9
LAYOUT_VOTERS = 9


def page_figures(readings: Iterable[tuple[float, float]]) -> dict[str, Any]:
    """A PageSummary's plain figures, from each reader's seconds and progress."""
    reading_s, progress = np.array(list(readings)).reshape(-1, 2).T
    count = len(progress)
    return {
        "readers": count,
        "finished": int((progress >= FINISHED_PROGRESS).sum()),
        "median_reading_s": float(np.median(reading_s)) if count else None,
        "median_progress": float(np.median(progress)) if count else None,
        "reach": reach(progress) if count else [],
    }


def reach(progress: ArrayLike) -> list[float]:
    """The share of these readers who got at least 0%, 1%, ... 100% through."""
    return (np.asarray(progress)[:, None] >= np.linspace(0, 1, 101)).mean(axis=0).tolist()


def summarise_page(page: Page, group: Group) -> PageSummary:
    # A sum has no index, so SQLite starts from the group's students and not from all of the page's readers.
    on_page = Exact(F("page_id") + 0, page.pk)
    readers = StudentPageSummary.objects.filter(on_page, enrolment__in=group.sharing)
    recent = readers.order_by("-last_read_at").values_list("layout", flat=True)[:LAYOUT_VOTERS]
    layout = typical_layout([[pk for pk, _ in layout if pk != NO_BLOCK] for layout in recent])
    tallies = readers.order_by("enrolment").values_list("tally", flat=True).iterator(chunk_size=100)
    visits = Visit.objects.filter(on_page, enrolment__in=group.sharing_gaze)
    with_gaze = VisitResult.objects.filter(visit__in=visits)
    return PageSummary(
        page=page,
        section_id=group.section_id,
        **page_figures(readers.values_list("reading_s", "progress")),
        layout=layout,
        tally=add_up(map(one_reader, tallies)).to_bytes(),
        gaze_tally=add_up_gaze(with_gaze).to_bytes(),
    )


def one_reader(stored: Stored) -> Tally:
    tally = Tally.from_bytes(stored)
    tally.per_block["seen_by"] = (tally.per_block["in_view_s"] >= SEEN_S).astype(np.int32)
    tally.per_block["readers"] = np.ones(len(tally.block_ids), np.int32)
    return tally


def typical_layout(layouts: list[list[int]]) -> list[int]:
    """Of layouts from newest to oldest, the one most like the others, less blocks that most readers lack.

    So an edit shows once most recent readers have met it, and a greeting by name never does.
    """
    votes = Counter(pk for layout in layouts for pk in layout)
    common = [[pk for pk in layout if 2 * votes[pk] >= len(layouts)] for layout in layouts]
    return max(common, key=len, default=[]) or next(iter(layouts), [])


def shared_summaries(group: Group) -> QuerySet[StudentSummary]:
    return StudentSummary.objects.filter(enrolment__in=group.sharing, pages__gt=0)


def topics_read(summaries: QuerySet[StudentSummary]) -> Iterator[tuple[int, dict[str, list[float]]]]:
    """Each student's id and `topics`. Django's own decoding of so many numbers takes four times as long."""
    for pk, text in summaries.values_list("pk", Cast("topics", TextField())).iterator():
        yield pk, msgspec.json.decode(text)


def summarise_course(group: Group) -> CourseSummary:
    readers = list(shared_summaries(group).values_list("reading_s", "daily_s"))
    readers_by_day = Counter(day for _, own in readers for day in own)
    daily_s = merged(own for _, own in readers)
    topic_s = defaultdict[str, float](float)
    for _, topics in topics_read(shared_summaries(group)):
        for topic, (focus_s, _words, _blocks) in topics.items():
            topic_s[topic] += focus_s
    return CourseSummary(
        course=group.course,
        section_id=group.section_id,
        students=group.students.count(),
        readers=len(readers),
        median_reading_s=median(reading_s for reading_s, _ in readers) if readers else None,
        days={day: [readers_by_day[day], daily_s[day]] for day in sorted(daily_s)},
        topic_s=dict(topic_s),
    )


def refresh_class_views(course_id: int) -> None:
    """Open class views follow the course summary's time, which can move without a rebuild."""
    if not CourseSummary.objects.filter(course=course_id).update(updated_at=timezone.now()):
        changes.course_changed(course_id)
