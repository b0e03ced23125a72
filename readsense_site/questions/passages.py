"""The paragraphs that questions are attached to."""

from urllib.parse import quote

from django.conf import settings

from readsense_site.courses.edits import most_like, written_blocks
from readsense_site.courses.models import Block, Page
from readsense_site.readings.models import Reading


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
