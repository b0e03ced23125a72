"""What one student might read next: the paragraphs behind their mistakes, and their personal track."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.conf import settings
from django.db.models import F, Q

from analytics.pointer.tracks import simple_to_hard, target_topics, was_read
from analytics.visit import BlockKind
from readsense_site.courses.models import Block, Enrolment, Page
from readsense_site.questions.passages import passage_url
from readsense_site.results.models import StudentSummary
from readsense_site.results.reports.behaviour import behaviour
from readsense_site.results.reports.student import visible_summary
from readsense_site.results.reports.wording import Wording
from readsense_site.results.tally import Tally, add_up
from readsense_site.teaching.models import Outline, TopicLevel
from readsense_site.teaching.templatetags.teaching import excerpt

MOST_SUGGESTIONS = 10
LEAST_TRACK_WORDS = 8
EXCERPT_CHARACTERS = 120
# A page of another site that one student alone has opened may be their own, such as their marks.
LEAST_OTHER_READERS = 2


@dataclass
class Suggestion:
    """`text` is empty where the student may not see it yet, and `url` where the page's address is unknown."""

    block_id: int
    page: str
    topic: str
    text: str
    words: int
    url: str
    reason: str


@dataclass
class Guidance:
    """`track` runs from simple to hard. `attention_centre` is x and y as fractions of the screen."""

    reread: list[Suggestion]
    track: list[Suggestion]
    attention_centre: list[float] | None


def guidance(student: Enrolment, viewer: Enrolment, uses_reading: bool = True) -> Guidance:
    summary = visible_summary(student, viewer) if uses_reading else None
    wrong = student.answers.exclude(choice=F("question__right_choice")).order_by("-answered_at", "question")
    reread = {pk: f"Missed: {text}" for pk, text in wrong.values_list("question__block", "question__text")}
    track = personal_track(student, summary, set(reread)) if summary and settings.INFERENCE_ALLOWED else {}
    blocks = Block.objects.select_related("page").in_bulk([*reread, *track])
    wording = Wording(viewer)
    topics = wording.topic_names()
    opened = {
        *viewer.page_summaries.values_list("page", flat=True),
        *viewer.ratings.values_list("page", flat=True),
    }

    def title(page: Page) -> str:
        """It may come from a snapshot, like the text."""
        return str(page) if viewer.is_staff or page.is_hosted or page.pk in opened else page.path

    def suggest(block: Block, reason: str) -> Suggestion:
        text = excerpt(wording.text(block), EXCERPT_CHARACTERS)
        url = passage_url(block)
        return Suggestion(
            block.pk, title(block.page), topics.get(block.topic_id, ""), text, block.words, url, reason
        )

    return Guidance(
        [suggest(blocks[pk], reason) for pk, reason in reread.items()][:MOST_SUGGESTIONS],
        [suggest(blocks[pk], reason) for pk, reason in track.items()],
        behaviour(Tally.from_bytes(summary.tally, only=[])).attention_centre if summary else None,
    )


def personal_track(student: Enrolment, summary: StudentSummary, left_out: set[int]) -> dict[int, str]:
    """The first unread blocks of the student's topics and adjacent ones, each with its reason."""
    reasons = topic_reasons(student, summary)
    passages = open_passages(student)
    if not reasons or not len(passages.block_ids):
        return {}
    ids, about = passages.block_ids.tolist(), passages.per_block
    topic_of = dict(Block.objects.filter(topic__in=reasons).values_list("pk", "topic"))
    levels = dict(TopicLevel.objects.filter(topic__in=reasons).values_list("topic", "level"))
    is_wanted = (
        ~was_read(dwell_on(ids, student), about["words"])
        & (about["words"] >= LEAST_TRACK_WORDS)
        & ~np.isin(about["kind"], [BlockKind.HEADING, BlockKind.TABLE])
    )
    block_levels = [levels.get(topic_of.get(pk, 0), np.nan) for pk in ids]
    order = simple_to_hard(block_levels, about["s_per_word"], about["difficulty"])
    wanted = [ids[at] for at in order[is_wanted[order]] if ids[at] in topic_of and ids[at] not in left_out]
    return {pk: reasons[topic_of[pk]] for pk in wanted[:MOST_SUGGESTIONS]}


def dwell_on(block_ids: list[int], student: Enrolment) -> list[float]:
    """Seconds on each block, with those on its earlier wordings."""
    stored = student.page_summaries.values_list("tally", flat=True)
    read = add_up(Tally.from_bytes(tally, only=["dwell_s"]) for tally in stored)
    dwell_s = dict(zip(read.block_ids.tolist(), read.per_block.get("dwell_s", []), strict=True))
    edited = Block.objects.filter(page__course=student.course_id, edited_into_id__isnull=False)
    for old, present in edited.values_list("pk", "edited_into_id"):
        dwell_s[present] = dwell_s.get(present, 0) + dwell_s.get(old, 0)
    return [dwell_s.get(pk, 0) for pk in block_ids]


def topic_reasons(student: Enrolment, summary: StudentSummary) -> dict[int, str]:
    centres: dict[int, Any] = dict(
        student.course.topics.filter(radius__isnull=False).values_list("pk", "centre")
    )
    rows = {pk: row for row, pk in enumerate(centres)}
    areas = [area for area in summary.areas if area["topic"] in rows]
    own, adjacent = target_topics(
        list(centres.values()), [rows[area["topic"]] for area in areas], [area["total_s"] for area in areas]
    )
    return {
        pk: "A topic of interest" if own[row] else "Next to a topic of interest"
        for pk, row in rows.items()
        if own[row] or adjacent[row]
    }


def open_passages(student: Enrolment) -> Tally:
    """The present blocks of every page that the student can be sent to."""
    is_open = (
        Q(page__origin="")
        | Q(readers__gte=LEAST_OTHER_READERS)
        | Q(page__in=student.page_summaries.values("page"))
    )
    outlines = Outline.objects.filter(is_open, page__course=student.course_id).select_related("page")
    return add_up(
        Tally.from_bytes(outline.passages)
        for outline in outlines.defer("slowness", "versions").order_by("page")
        if outline.page.is_hosted or outline.page.has_plain_address
    )
