"""Snapshots: sanitised when they arrive, accepted by staff, and shown in a sandbox."""

import re
from functools import partial
from typing import Annotated

import msgspec
import nh3
from django.db import transaction
from django.http import HttpResponse
from django.utils.html import format_html_join

from analytics.visit import Block as SeenBlock
from analytics.visit import BlockKind
from analytics.visit.wire import MAX_BLOCKS
from readsense_site.courses import changes
from readsense_site.courses.blocks import NO_BLOCK, block_ids
from readsense_site.courses.edits import note_edits, written_blocks
from readsense_site.courses.models import TITLE_CHARACTERS, Block, Page, Snapshot
from readsense_site.web.sent_files import parse_now

MAX_SNAPSHOT_BYTES = 16 * 1024**2
# The page that frames a snapshot measures its text, so they share an origin; no script runs inside it.
SANDBOX_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'{own}; img-src data:{own}; "
    "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def names(text: str) -> set[str]:
    return set(text.split())


TAGS = nh3.ALLOWED_TAGS | names("""
    main section address label button input select option textarea fieldset legend form picture tfoot dialog
    svg g path rect circle ellipse line polyline polygon text tspan defs use symbol clipPath marker
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder mover munderover mstyle
    mtable mtr mtd semantics annotation""")
ATTRIBUTES = names("""
    class id style dir lang hidden open role alt width height colspan rowspan span start type align valign
    border disabled display viewBox d x y x1 x2 y1 y2 cx cy r rx ry points transform fill stroke stroke-width
    opacity font-size text-anchor clip-path""")
ROOT_ATTRIBUTE = re.compile(r"class|id|style|dir|lang|data-[a-z0-9-]+")
# The mark that links to a heading, and characters that only the page's own icon font can draw.
ICONS = re.compile(r"¶$|[\ue000-\uf8ff]")
CUSTOM_ELEMENT = re.compile(r"<([a-z][a-z0-9]{0,40}-[a-z0-9-]{1,60})")

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Label = Annotated[str, msgspec.Meta(max_length=100)]


class TextBlock(msgspec.Struct):
    author_id: Label
    text_hash: Count
    repeat: Count
    kind: BlockKind
    level: Count
    words: Count
    topic: Label
    text: str


class Capture(msgspec.Struct, kw_only=True):
    title: str
    html: str
    css: str
    blocks: Annotated[list[TextBlock], msgspec.Meta(max_length=MAX_BLOCKS)]
    width_px: Annotated[int, msgspec.Meta(ge=100, le=10_000)] | None = None
    root: dict[str, str] = {}
    body: dict[str, str] = {}


def sanitised_document(capture: Capture) -> str:
    def keep_local(_tag: str, attribute: str, value: str) -> str | None:
        return value if attribute not in ("src", "href") or value.startswith(("data:image/", "#")) else None

    def attributes(given: dict[str, str]) -> str:
        return format_html_join(
            "", ' {}="{}"', (item for item in given.items() if ROOT_ATTRIBUTE.fullmatch(item[0]))
        )

    content = nh3.clean(
        capture.html,
        tags=TAGS | set(CUSTOM_ELEMENT.findall(capture.html)),
        attributes={"*": ATTRIBUTES, "img": {"src"}, "use": {"href"}},
        generic_attribute_prefixes={"data-", "aria-"},
        attribute_filter=keep_local,
        url_schemes={"data"},
    )
    css = capture.css.replace("</", r"<\/")
    return (
        f'<!doctype html><html{attributes(capture.root)}><meta charset="utf-8"><style>{css}</style>'
        f"<body{attributes(capture.body)}>{content}"
    )


def store_draft(page: Page, capture: Capture) -> Snapshot:
    fields = {
        "title": capture.title[:TITLE_CHARACTERS],
        "width_px": capture.width_px,
        "document": parse_now(partial(sanitised_document, capture)),
        "blocks": msgspec.to_builtins(capture.blocks),
    }
    with transaction.atomic():
        page.snapshots.filter(is_accepted=False).delete()
        return page.snapshots.create(**fields)


@transaction.atomic
def accept(draft: Snapshot) -> None:
    page = draft.page
    before = written_blocks(page)
    discard(page)
    page.title = page.title or draft.title
    page.save(update_fields=["title"])
    seen = [
        SeenBlock(**{name: value for name, value in block.items() if name != "text"})
        for block in draft.blocks
    ]
    found = [
        item for item in zip(block_ids(page, seen), seen, draft.blocks, strict=True) if item[0] != NO_BLOCK
    ]
    fields = ["author_id", "text_hash", "repeat", "words", "text"]
    updated = [Block(pk=pk, **{name: described[name] for name in fields}) for pk, _, described in found]
    for each in updated:
        each.text = ICONS.sub("", each.text).strip()
    Block.objects.bulk_update(updated, fields, batch_size=100)
    draft.block_ids = [[block.key, pk] for pk, block, _ in found]
    draft.is_accepted = True
    draft.save(update_fields=["block_ids", "is_accepted"])
    note_edits(page, before)


@transaction.atomic
def discard(page: Page) -> None:
    """Forget the accepted snapshot and the text that came with it."""
    page.snapshots.filter(is_accepted=True).delete()
    page.blocks.update(text="")
    changes.topics_changed(page.course_id)
    changes.pages_changed([page.pk])


def sandboxed(snapshot: Snapshot) -> HttpResponse:
    """A hosted reading's styles and pictures are files of ours."""
    policy = SANDBOX_POLICY.format(own=" 'self'" if snapshot.page.is_hosted else "")
    return HttpResponse(snapshot.document, headers={"Content-Security-Policy": policy})
