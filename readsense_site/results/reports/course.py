"""What staff see of a whole course."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from readsense_site.courses.groups import Group, viewed_group
from readsense_site.courses.models import Block, Course, Enrolment, Snapshot
from readsense_site.courses.pages import shown_pages, shown_topics
from readsense_site.results.classes import page_figures, shared_summaries, summarise_course, topics_read
from readsense_site.results.models import CourseSummary, PageSummary, StudentPageSummary, StudentSummary
from readsense_site.results.reports.wording import Wording

LATEST_READERS = 5


@dataclass
class PageRow:
    id: int
    title: str
    address: str
    readers: int
    finished: int
    median_reading_s: float | None
    median_progress: float | None


@dataclass
class StudentRow:
    """Results are null, never zero, for a student who has not read here or does not share."""

    id: int
    name: str
    is_simulated: bool
    pages: int | None = None
    reading_s: float | None = None
    progress: float | None = None
    last_read_at: datetime | None = None
    main_interest: str | None = None


@dataclass
class TopicRow:
    id: int
    name: str
    block_count: int
    class_focus_s: float
    centre: list[float] | None
    radius: float | None


@dataclass
class StudentInterestsRow:
    id: int
    name: str
    focus_s: list[float | None]
    focus_s_per_word: list[float | None]


@dataclass
class ClassInterests:
    """Each student's lists run over `topics`, with null for a topic that they have not read."""

    topics: list[TopicRow]
    students: list[StudentInterestsRow]


def course_summary(group: Group) -> CourseSummary:
    """None is stored between a withdrawal and its job."""
    return group.course.summaries.filter(section=group.section_id).first() or summarise_course(group)


def page_rows(group: Group) -> list[PageRow]:
    fields = ("readers", "finished", "median_reading_s", "median_progress")
    stored = PageSummary.objects.filter(page__course=group.course, section=group.section_id)
    summaries = {pk: rest for pk, *rest in stored.values_list("page", *fields)}
    pages, readings = list(shown_pages(group.course)), defaultdict(list)
    # An id that matches nothing keeps the count of queries the same.
    unsummarised = [0, *(page.pk for page in pages if page.pk not in summaries)]
    readers = StudentPageSummary.objects.filter(page__in=unsummarised, enrolment__in=group.sharing)
    for pk, reading_s, progress in readers.values_list("page", "reading_s", "progress"):
        readings[pk].append((reading_s, progress))
    summaries |= {pk: list(itemgetter(*fields)(page_figures(own))) for pk, own in readings.items()}
    return [
        PageRow(page.pk, str(page), page.origin + page.path, *summaries.get(page.pk, (0, 0, None, None)))
        for page in pages
    ]


def student_rows(group: Group) -> list[StudentRow]:
    topics = {topic.pk: str(topic) for topic in group.course.topics.select_related("heading")}
    fields = ("pages", "reading_s", "progress", "last_read_at", "main_topic_id")
    results: dict[int, tuple[Any, ...]] = {
        pk: (*figures, topics.get(topic_id) if settings.INFERENCE_ALLOWED else None)
        for pk, *figures, topic_id in shared_summaries(group).values_list("pk", *fields)
    }
    return [
        StudentRow(pk, name, is_simulated, *results.get(pk, ()))
        for pk, name, is_simulated in group.by_name("person__is_simulated")
    ]


def latest_readers(group: Group) -> QuerySet[StudentSummary]:
    summaries = shared_summaries(group).only("last_read_at", "enrolment").select_related("enrolment__person")
    return summaries.order_by("-last_read_at")[:LATEST_READERS]


def topic_rows(viewer: Enrolment) -> list[TopicRow]:
    wording, topic_s = Wording(viewer), course_summary(viewed_group(viewer)).topic_s
    shown = shown_topics(viewer.course) if viewer.is_staff else viewer.course.topics
    counts = passages_by_topic(viewer.course)
    return [
        TopicRow(
            each.pk,
            wording.topic_name(each),
            counts[each.pk],
            topic_s.get(str(each.pk), 0),
            each.centre,
            each.radius,
        )
        for each in shown.select_related("heading").order_by("pk")
        if each.pk in counts
    ]


def passages_by_topic(course: Course) -> Counter[int]:
    """On the pages as they now stand. A topic whose passages have all gone counts 0, and keeps its time."""
    written = Snapshot.objects.filter(page__course=course, is_accepted=True).values_list("page", "block_ids")
    layouts = {page_id: {pk for _, pk in keys} for page_id, keys in written}
    seen = PageSummary.objects.filter(page__course=course, section=None).exclude(page__origin="")
    layouts |= {page_id: set(layout) for page_id, layout in seen.values_list("page", "layout") if layout}
    blocks = Block.objects.filter(page__course=course, topic__isnull=False)
    counts: Counter[int] = Counter()
    for pk, page_id, topic_id in blocks.values_list("pk", "page", "topic"):
        counts[topic_id] += page_id not in layouts or pk in layouts[page_id]
    return counts


def class_interests(group: Group, students: list[StudentRow], topics: list[TopicRow]) -> ClassInterests:
    summaries = shared_summaries(group).filter(pk__in=[student.id for student in students])
    topics_of = dict(topics_read(summaries)) if settings.INFERENCE_ALLOWED else {}
    keys, rows = [str(topic.id) for topic in topics], []
    for student in students:
        if student.id in topics_of:
            cells = list(map(topics_of[student.id].get, keys))
            focus_s = [cell[0] if cell else None for cell in cells]
            per_word = [round(cell[0] / cell[1], 4) if cell and cell[1] else None for cell in cells]
            rows.append(StudentInterestsRow(student.id, student.name, focus_s, per_word))
    return ClassInterests(topics, rows)
