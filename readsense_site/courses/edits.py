"""An edited paragraph is a new block. Its text tells which old one it stands for."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from django.db.models import Q

from readsense_site.courses.blocks import opens_topic
from readsense_site.courses.models import Block, Page, Topic

# The share of words that an edited paragraph must keep, in order, to count as the same one.
SAME_PASSAGE_FROM = 0.5
# These keep the comparing, which holds the write lock, short. A larger change counts as a new text.
MAX_EDITED_BLOCKS = 300
NEAREST_BLOCKS = 10


def written_blocks(page: Page) -> list[Block]:
    stored = {block.pk: block for block in page.blocks.all()}
    return [stored[pk] for pk in page.written_block_ids()]


def note_edits(page: Page, before: Sequence[Block]) -> None:
    """`before` are the written blocks as they were until this version or snapshot."""
    after = written_blocks(page)
    kept = set(before) & set(after)
    gone, new = ([block for block in blocks if block not in kept] for blocks in (before, after))
    restored = [block.pk for block in new if block.edited_into_id]
    page.blocks.filter(pk__in=restored).update(edited_into_id=None)
    for place, old in enumerate(gone if len(gone) <= MAX_EDITED_BLOCKS else []):
        middle = place * len(new) // len(gone)
        nearest = new[max(middle - NEAREST_BLOCKS, 0) : middle + NEAREST_BLOCKS]
        if old.text and (block := most_like(old.text, nearest)):
            page.blocks.filter(Q(pk=old.pk) | Q(edited_into_id=old.pk)).update(edited_into_id=block.pk)
    headings = {block.topic_id: block for block in new if opens_topic(block.as_seen())}
    for topic in Topic.objects.filter(heading__in=[block for block in gone if opens_topic(block.as_seen())]):
        if topic.pk in headings:
            Topic.objects.filter(pk=topic.pk).update(heading=headings[topic.pk])


def most_like(text: str, blocks: list[Block]) -> Block | None:
    matcher = SequenceMatcher(b=pieces(text), autojunk=False)
    best, best_ratio = None, SAME_PASSAGE_FROM
    for block in blocks:
        matcher.set_seq1(pieces(block.text))
        if matcher.quick_ratio() >= best_ratio and (ratio := matcher.ratio()) >= best_ratio:
            best, best_ratio = block, ratio
    return best


def pieces(text: str) -> list[str]:
    """Words, or characters in a script that has few spaces."""
    words = text.casefold().split()
    return (words if 15 * len(words) > len(text) else list(text))[:1000]
