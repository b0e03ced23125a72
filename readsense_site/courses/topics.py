"""Staff's edits to topics."""

from collections.abc import Iterable

from django.db import transaction

from readsense_site.courses import changes
from readsense_site.courses.models import Page, Topic


@transaction.atomic
def edit_topic(topic: Topic, name: str, centre: list[float] | None) -> None:
    """An empty name or centre goes back to the computed one."""
    topic.name, topic.staff_centre = name, centre
    topic.save(update_fields=["name", "staff_centre"])
    changes.topics_changed(topic.course_id)


@transaction.atomic
def merge_topic(topic: Topic, into: Topic) -> None:
    topic.blocks.update(topic=into)
    topic.delete()
    changes.topics_changed(into.course_id)


@transaction.atomic
def retag(page: Page, block_ids: Iterable[int], topic: Topic | None) -> None:
    page.blocks.filter(pk__in=block_ids).update(topic=topic)
    changes.topics_changed(page.course_id)
