"""Topic spheres for a course, and one student's interests among them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models.functions import Coalesce

from analytics.pointer.interests import interest_matrix, merge_interests
from analytics.pointer.topics import place_topics, sphere_radii
from readsense_site.courses import changes
from readsense_site.courses.models import Block, Course, Enrolment, Topic
from readsense_site.results.models import StudentSummary
from readsense_site.results.tally import Array, Tally


@dataclass
class Interests:
    block_ids: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    matrix: Array = field(default_factory=lambda: np.zeros((0, 4)))
    topics: dict[str, list[float]] = field(default_factory=dict)
    areas: list[dict[str, Any]] = field(default_factory=list)


def place_course_topics(course: Course) -> None:
    texts: dict[int | None, list[str]] = defaultdict(list)
    blocks = Block.objects.filter(page__course=course).order_by("pk")
    topic_of = dict(blocks.values_list("pk", "topic"))
    for topic_id, text, edited_into_id in blocks.values_list("topic", "text", "edited_into_id"):
        if topic_of.get(edited_into_id or 0) != topic_id:  # Or else its new wording counts for it
            texts[topic_id].append(text)
    all_topics = list(course.topics.all())
    topics = [topic for topic in all_topics if texts[topic.pk]]
    for topic in all_topics:
        topic.centre = topic.radius = None  # A topic with no blocks has no sphere
    if topics:
        placed = place_topics([" ".join([topic.name, *texts[topic.pk]]).strip() for topic in topics])
        centres = np.array(
            [topic.staff_centre or centre for topic, centre in zip(topics, placed, strict=True)]
        )
        radii = sphere_radii(centres, np.array([len(texts[topic.pk]) for topic in topics]))
        for topic, centre, radius in zip(topics, centres.tolist(), radii.tolist(), strict=True):
            topic.centre, topic.radius = centre, radius
    readers = list(course.enrolments.filter(summary__pages__gt=0).values_list("pk", flat=True))
    with transaction.atomic():
        Topic.objects.bulk_update(all_topics, ["centre", "radius"], batch_size=100)
        changes.students_changed(readers, changes.rerun_delay_s())
        changes.course_changed(course.pk)


def find_interests(student: Enrolment, focus: Tally) -> Interests:
    placed = Topic.objects.filter(course=student.course_id, radius__isnull=False)
    spheres = list(placed.values_list("pk", "centre", "radius"))
    if not spheres or not len(focus.block_ids):
        return Interests()
    topic_ids, centres, radii = (np.array(column) for column in zip(*spheres, strict=True))
    opened = Block.objects.filter(page__in=student.page_summaries.values("page"))
    blocks = opened.filter(topic__in=topic_ids.tolist()).order_by("pk")
    columns = blocks.values_list("pk", "topic", "words", Coalesce("edited_into_id", 0))
    ids, topic_of, words, edited_into = np.array([*columns], np.int64).reshape(-1, 4).T
    focus_s = focus.over(ids).per_block["focus_s"]
    read = focus_s > 0
    # Topics come ordered by id, so a search gives each block's row in `centres`.
    rows = np.searchsorted(topic_ids, topic_of[read])
    # A passage that was read before and after an edit counts once.
    passages = np.where(edited_into, edited_into, ids)[read]
    _, passage, wordings = np.unique(passages, return_inverse=True, return_counts=True)
    share = 1 / wordings[passage]
    measures = (focus_s[read], words[read] * share, share)
    sums = np.array([np.bincount(rows, weights, len(topic_ids)) for weights in measures])
    topics = {str(topic_ids[row]): sums[:, row].round(3).tolist() for row in np.unique(rows)}
    if not settings.INFERENCE_ALLOWED:  # The class's time by topic is still added up from these
        return Interests(topics=topics)
    matrix = interest_matrix(centres, rows, focus_s[read])
    areas = merge_interests(matrix, centres, radii)
    return Interests(
        ids[read],
        matrix,
        topics,
        areas=[
            {
                "topic": int(topic_ids[area.topic]),
                "direction": area.direction,
                "weight_s": area.weight,
                "total_s": area.total_s,
            }
            for area in areas
        ],
    )


def made_under_another_setting() -> list[int]:
    """The students whose summary has interests though inference is off, or lacks them though it is on."""
    summaries = StudentSummary.objects.filter(main_topic_id__isnull=settings.INFERENCE_ALLOWED)
    return list(summaries.exclude(topics={}).values_list("pk", flat=True))
