"""The paragraphs that questions are attached to."""

from difflib import SequenceMatcher
from urllib.parse import quote

from django.conf import settings

from readsense_site.courses.models import Block, Page
from readsense_site.readings.models import Reading

# The share of words that an edited paragraph must keep, in order, to count as the same one.
SAME_PASSAGE_FROM = 0.5


def written_blocks(page: Page) -> list[Block]:
    stored = {block.pk: block for block in page.blocks.all()}
    return [stored[pk] for pk in page.written_block_ids()]


def passage_url(block: Block) -> str:
    """Opens its page at this block. Empty if we do not know the page's address."""
    page = block.page
    if page.is_hosted:
        return settings.SITE_URL + Reading.url_of(block)
    return f"{page.link}#readsense-at={quote(block.as_seen().key)}" if page.has_plain_address else ""


def follow_edits(page: Page) -> None:
    """An edited paragraph is a new block, so its questions move to the new block that is most like it."""
    detached = page.questions.exclude(block__in=page.written_block_ids()).exclude(quote="")
    current = written_blocks(page) if detached else []
    for question in detached:
        if block := most_like(question.quote, current):
            unchanged = page.questions.filter(pk=question.pk, block=question.block_id)
            unchanged.update(block=block, quote=block.text)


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
