"""Matches the blocks that a browser saw to stored ones, and gives each new block a topic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from django.db import transaction

from analytics.visit import Block as SeenBlock
from analytics.visit import BlockKind
from readsense_site.courses import changes
from readsense_site.courses.models import Block, Page, Topic

MAX_BLOCKS_PER_PAGE = 20_000
MAX_TOPICS_PER_COURSE = 1_000
# Deeper headings mark asides, such as an exercise's solution, rather than subjects.
DEEPEST_TOPIC_LEVEL = 3
NO_BLOCK = 0


def block_ids(page: Page, seen: Sequence[SeenBlock]) -> list[int]:
    """The stored id of each block, adding any that are new. Past the limit, new ones get `NO_BLOCK`."""
    ids = find(page, seen)
    if NO_BLOCK not in ids:
        return ids
    with transaction.atomic():
        Page.objects.select_for_update().get(pk=page.pk)
        ids = find(page, seen)  # Another worker may have added them meanwhile
        if NO_BLOCK in ids and page.blocks.count() + ids.count(NO_BLOCK) <= MAX_BLOCKS_PER_PAGE:
            add_missing(page, seen, ids)
            # Placing topics reruns the whole class, too much for each greeting by name in a known section.
            if page.blocks.filter(topic__isnull=False, topic__radius=None).exists():
                changes.topics_changed(page.course_id)
    return ids


def find(page: Page, seen: Sequence[SeenBlock]) -> list[int]:
    """By author id, then by text, never by position."""
    stored = list(page.blocks.values_list("pk", "author_id", "text_hash", "repeat"))
    by_author_id = {author_id: pk for pk, author_id, _, _ in stored if author_id}
    ids = [by_author_id.get(block.author_id, NO_BLOCK) for block in seen]
    taken = set(ids)
    by_text = {(text_hash, repeat): pk for pk, _, text_hash, repeat in stored if pk not in taken}
    return [
        pk or by_text.pop((block.text_hash, block.repeat), NO_BLOCK)
        for pk, block in zip(ids, seen, strict=True)
    ]


def sections(seen: Sequence[SeenBlock]) -> Iterator[range]:
    """Runs of blocks from one heading to the next. Headings with nothing between them share a section."""
    start = 0
    for index in range(1, len(seen)):
        if opens_topic(seen[index]) and not opens_topic(seen[index - 1]):
            yield range(start, index)
            start = index
    yield range(start, len(seen))


def opens_topic(block: SeenBlock) -> bool:
    return block.kind == BlockKind.HEADING and block.level <= DEEPEST_TOPIC_LEVEL


def add_missing(page: Page, seen: Sequence[SeenBlock], ids: list[int]) -> None:
    """Fills in `ids`. A new block joins its section's topic, so staff's edits carry over to new text."""
    topics = TopicMaker(page)
    topic_of = dict(page.blocks.values_list("pk", "topic"))
    new: dict[int, Block] = {}
    headings: list[tuple[Topic, int]] = []
    for number, section in enumerate(sections(seen), 1):
        untagged = [index for index in section if not seen[index].topic]
        known = Counter(topic_of[ids[index]] for index in untagged if ids[index])
        if not known and not opens_topic(seen[section[0]]):
            known = Counter(opening_topic_ids(page))
        topic_id = known.most_common(1)[0][0] if known else None
        if untagged and not known and (topic := topics.make(plain_name=f"{page}, section {number}")):
            topic_id = topic.pk
            headings += [(topic, index) for index in untagged if opens_topic(seen[index])][-1:]
        for index in section:
            if not ids[index]:
                block = seen[index]
                new[index] = stored_form(page, block, topics.named(block.topic) if block.topic else topic_id)
    Block.objects.bulk_create(new.values())
    for index, stored in new.items():
        ids[index] = stored.pk
    for topic, index in headings:
        topic.heading = new[index]
    Topic.objects.bulk_update([topic for topic, _ in headings], ["heading"])


def opening_topic_ids(page: Page) -> Iterable[int]:
    """Text above the first heading is one topic, even if each reader gets their own, as with a greeting."""
    opening = page.blocks.filter(topic__heading=None, topic__plain_name__endswith=", section 1")
    return opening.values_list("topic", flat=True)[:1]


def stored_form(page: Page, block: SeenBlock, topic_id: int | None) -> Block:
    fields = ("author_id", "text_hash", "repeat", "kind", "level", "words")
    return Block(page=page, topic_id=topic_id, **{name: getattr(block, name) for name in fields})


class TopicMaker:
    """Adds topics to a course, up to its limit."""

    def __init__(self, page: Page) -> None:
        self.topics = Topic.objects.filter(course=page.course_id)
        self.course_id = page.course_id
        self.room = MAX_TOPICS_PER_COURSE - self.topics.count()
        self.by_markup_name = dict(self.topics.exclude(markup_name="").values_list("markup_name", "pk"))

    def make(self, **fields: str) -> Topic | None:
        self.room -= 1
        return Topic.objects.create(course_id=self.course_id, **fields) if self.room >= 0 else None

    def named(self, name: str) -> int | None:
        if name not in self.by_markup_name and (topic := self.make(name=name, markup_name=name)):
            self.by_markup_name[name] = topic.pk
        return self.by_markup_name.get(name)
