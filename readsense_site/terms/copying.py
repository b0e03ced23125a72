"""A copy holds what staff made, and nothing that came from students."""

from collections.abc import Iterable
from copy import copy
from typing import Any, TypeVar

from django.db import models, transaction
from django.utils import timezone

from readsense_site.courses import changes
from readsense_site.courses.members import create_course
from readsense_site.courses.models import Block, Course, Page, Topic
from readsense_site.courses.pages import NAMED_BY_STAFF, made_by_staff
from readsense_site.people.models import Person
from readsense_site.questions.models import Question
from readsense_site.readings.models import Reading
from readsense_site.teaching.models import TopicLevel

SETTINGS = ("allows_anonymous", "offers_gaze")

Row = TypeVar("Row", bound=models.Model)
NewIds = dict[int | None, int]


@transaction.atomic
def copy_course(course: Course, title: str, instructor: Person) -> Course:
    """The copy has its own key, secret and join link, and `instructor` is its only member."""
    new = create_course(title, instructor)
    for name in SETTINGS:
        setattr(new, name, getattr(course, name))
    new.save()
    for site in course.sites.all():
        new.sites.create(origin=site.origin)
    # Other pages are known only from students' visits, and even their addresses may name a student.
    copy_pages(course.pages.filter(made_by_staff(course)), list(course.topics.all()), new)
    return new


@transaction.atomic
def copy_reading(page: Page, course: Course) -> Page:
    """One reading with its questions and the topics under its headings, into a course that exists."""
    copy_pages([page], list(page.course.topics.filter(heading__page=page)), course)
    return course.pages.get(origin=page.origin, path=page.path)


def copy_pages(pages: Iterable[Page], topics: list[Topic], new: Course) -> None:
    topic_ids = save_copies(Topic, {topic.pk: twin(topic, course=new, heading=None) for topic in topics})
    levels = TopicLevel.objects.filter(topic__in=topics)
    TopicLevel.objects.bulk_create(
        TopicLevel(topic_id=topic_ids[each.pk], level=each.level) for each in levels
    )
    block_ids: NewIds = {}
    for page in pages:
        block_ids |= copy_page(page, new, topic_ids)
    headed = [Topic(pk=topic_ids[topic.pk], heading_id=block_ids.get(topic.heading_id)) for topic in topics]
    Topic.objects.bulk_update(headed, ["heading"], batch_size=100)
    new.topics.filter(pk__in=topic_ids.values(), blocks=None).exclude(NAMED_BY_STAFF).delete()
    changes.topics_changed(new.pk)
    changes.class_changed(new)


def copy_page(page: Page, course: Course, topic_ids: NewIds) -> NewIds:
    new = course.pages.create(origin=page.origin, path=page.path, title=page.title)
    snapshot = page.snapshots.filter(is_accepted=True).first()
    questions = list(page.questions.all())
    layout = page.summaries.filter(section=None).values_list("layout", flat=True).first() or []
    wanted = {pk for _, pk in snapshot.block_ids} if snapshot else set(layout)
    wanted |= {question.block_id for question in questions}
    blocks = (block for block in page.blocks.order_by("pk") if block.pk in wanted)
    ids = save_copies(
        Block,
        {
            each.pk: twin(each, page=new, topic_id=topic_ids.get(each.topic_id), edited_into_id=None)
            for each in blocks
        },
    )
    Question.objects.bulk_create(twin(each, page=new, block_id=ids[each.block_id]) for each in questions)
    if snapshot:
        twin(snapshot, page=new, block_ids=[[key, ids[pk]] for key, pk in snapshot.block_ids]).save()
    for reading in Reading.objects.filter(page=page):
        latest = reading.versions.latest()
        twin(
            latest,
            reading=Reading.objects.create(page=new, html=reading.html),
            number=1,
            published_at=timezone.now(),
            block_ids=[ids[pk] for pk in latest.block_ids],
        ).save()
    return ids


def twin(row: Row, **differences: Any) -> Row:
    """An unsaved copy."""
    new = copy(row)
    new.pk, new._state.adding = None, True
    for name, value in differences.items():
        setattr(new, name, value)
    return new


def save_copies(model: type[Row], by_old_id: dict[int, Row]) -> NewIds:
    model._default_manager.bulk_create(by_old_id.values())
    return {old_id: row.pk for old_id, row in by_old_id.items()}
