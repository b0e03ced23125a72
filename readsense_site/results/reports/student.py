"""One student over the whole course."""

from dataclasses import dataclass, field

from django.conf import settings
from django.db.models import QuerySet

from readsense_site.courses.access import may_see_results
from readsense_site.courses.models import Block, Enrolment
from readsense_site.results.models import StudentPageSummary, StudentSummary
from readsense_site.results.reports.behaviour import Behaviour, behaviour
from readsense_site.results.reports.gaze import GazeSummary, gaze_summary, student_gaze
from readsense_site.results.reports.page import ReadingRow, reading_rows
from readsense_site.results.reports.wording import Wording
from readsense_site.results.tally import Tally


@dataclass
class TopicInterest:
    """The interest matrix's rows for one topic, added up. They share the direction x, y, z."""

    topic_id: int
    topic: str
    x: float
    y: float
    z: float
    focus_s: float
    blocks: int
    focus_s_per_word: float | None


@dataclass
class Area:
    """Neighbouring interests, merged. Its topic may be one that the student has not read."""

    topic_id: int
    topic: str
    direction: list[float]
    weight_s: float
    total_s: float


@dataclass
class MatrixRow:
    block_id: int
    page: str
    topic: str
    x: float
    y: float
    z: float
    w_s: float


@dataclass
class StudentReport:
    id: int
    name: str
    is_simulated: bool
    reading_s: float | None = None
    progress: float | None = None
    pages: list[ReadingRow] = field(default_factory=list)
    interests: list[TopicInterest] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    behaviour: Behaviour | None = None
    gaze: GazeSummary | None = None


def visible_summary(student: Enrolment, viewer: Enrolment) -> StudentSummary | None:
    summaries = StudentSummary.objects.filter(enrolment=student, pages__gt=0)
    return summaries.first() if may_see_results(viewer, student) else None


def visible_pages(student: Enrolment, viewer: Enrolment) -> QuerySet[StudentPageSummary]:
    summaries = student.page_summaries.select_related("page")
    return summaries if may_see_results(viewer, student) else summaries.none()


def student_report(student: Enrolment, viewer: Enrolment) -> StudentReport:
    who = (student.pk, str(student), student.person.is_simulated)
    summary = visible_summary(student, viewer)
    if summary is None:
        return StudentReport(*who)
    if not settings.INFERENCE_ALLOWED:
        summary.topics, summary.areas = {}, []
    names = Wording(viewer).topic_names()
    interests = []
    # Topics may have been merged away since the summary was made; its rerun is then on the way.
    for topic in viewer.course.topics.filter(pk__in=map(int, summary.topics), radius__isnull=False):
        focus_s, words, blocks = summary.topics[str(topic.pk)]
        x, y, z = topic.direction
        per_word = focus_s / words if words else None
        interests.append(TopicInterest(topic.pk, names[topic.pk], x, y, z, focus_s, round(blocks), per_word))
    return StudentReport(
        *who,
        reading_s=summary.reading_s,
        progress=summary.progress,
        pages=reading_rows(student.page_summaries.all()),
        interests=sorted(interests, key=lambda interest: -interest.focus_s),
        areas=[
            Area(area["topic"], names[area["topic"]], area["direction"], area["weight_s"], area["total_s"])
            for area in summary.areas
            if area["topic"] in names
        ],
        behaviour=behaviour(Tally.from_bytes(summary.tally, only=[])),
        gaze=gaze_summary(student_gaze(student, viewer)),
    )


def matrix_rows(student: Enrolment, viewer: Enrolment) -> list[MatrixRow]:
    """The paper's interest matrix: a row for each block that held the student's focus."""
    summary = visible_summary(student, viewer)
    if summary is None or not settings.INFERENCE_ALLOWED:
        return []
    tally, names = Tally.from_bytes(summary.tally), Wording(viewer).topic_names()
    pages = {page.pk: str(page) for page in viewer.course.pages.all()}
    blocks = Block.objects.filter(page__student_summaries__enrolment=student).values_list(
        "pk", "page", "topic"
    )
    labels = {pk: (pages[page_id], names.get(topic_id, "")) for pk, page_id, topic_id in blocks}
    rows = zip(tally.block_ids.tolist(), tally.per_block["matrix"].tolist(), strict=True)
    return [MatrixRow(pk, *labels[pk], *row) for pk, row in rows if pk in labels]
