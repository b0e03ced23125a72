"""Markdown becomes a hosted reading, whose blocks and text the server knows from the start."""

import zlib
from collections import Counter

from django.conf import settings
from django.db import transaction
from markdown_it import MarkdownIt
from markdown_it.token import Token

from analytics.visit import BlockKind
from readsense_site.courses import snapshots
from readsense_site.courses.models import Course
from readsense_site.people.models import new_code
from readsense_site.readings.models import Reading

KINDS = {
    "paragraph_open": BlockKind.PARAGRAPH,
    "heading_open": BlockKind.HEADING,
    "list_item_open": BlockKind.LIST_ITEM,
    "table_open": BlockKind.TABLE,
    "fence": BlockKind.CODE,
    "code_block": BlockKind.CODE,
}


@transaction.atomic
def publish(course: Course, title: str, markdown: str) -> Reading:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    blocks = mark_blocks(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    page = course.pages.create(path=f"reading-{new_code()}", title=title)
    css = (settings.ASSETS_DIR / "static/reading.css").read_text()
    capture = snapshots.Capture(
        title=title, html=f'<div class="reading">{html}</div>', css=css, blocks=blocks
    )
    snapshots.accept(snapshots.store_draft(page, capture))
    return Reading.objects.create(page=page, html=html)


def mark_blocks(tokens: list[Token]) -> list[snapshots.TextBlock]:
    """Gives each outermost block an id made from its text, and describes it."""
    found: list[tuple[Token, list[str]]] = []
    for token in tokens:
        if token.type in KINDS and not (found and is_inside(token, found[-1][0])):
            found.append((token, [token.content]))
        elif token.children:
            found[-1][1].append(
                "".join(child.content or " " * child.type.endswith("break") for child in token.children)
            )
    repeats: Counter[int] = Counter()
    blocks = []
    for token, parts in found:
        words = " ".join(parts).split()
        text_hash = zlib.crc32(" ".join(words).encode()) >> 1
        author_id = f"{text_hash:x}-{repeats[text_hash]}"
        token.attrSet("data-readsense-block", author_id)
        level = int(token.tag[1]) if token.type == "heading_open" else 0
        described = (author_id, text_hash, repeats[text_hash], KINDS[token.type], level, len(words))
        blocks.append(snapshots.TextBlock(*described, topic="", text=" ".join(words)))
        repeats[text_hash] += 1
    return blocks


def is_inside(token: Token, outer: Token) -> bool:
    """By their lines in the source."""
    return bool(token.map and outer.map and token.map[0] < outer.map[1])
