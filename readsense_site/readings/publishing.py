"""A converted file becomes a reading's next version, whose blocks and text the server knows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile, File
from django.db import transaction
from django.templatetags.static import static
from django.urls import reverse

from analytics.documents.document import Document, Pictures
from analytics.errors import InputError
from readsense_site.courses import changes
from readsense_site.courses.blocks import MAX_BLOCKS_PER_PAGE, NO_BLOCK, block_ids, stored_form
from readsense_site.courses.edits import note_edits, written_blocks
from readsense_site.courses.models import TITLE_CHARACTERS, Block, Course, Page
from readsense_site.people.models import new_code
from readsense_site.readings.models import Reading, Source, Upload, Version
from readsense_site.web import storage
from readsense_site.web.isolation import Caps, isolated

CONVERSION_CAPS = Caps(memory_bytes=2 * 2**30, cpu_s=900)


def publish(course: Course, title: str, markdown: str) -> Reading:
    return publish_now(Upload(course=course, title=title), ContentFile(markdown.encode(), "reading.md"))


def revise(reading: Reading, markdown: str) -> Reading:
    upload = Upload(course=reading.page.course, reading=reading)
    return publish_now(upload, ContentFile(markdown.encode(), "reading.md"))


def publish_now(upload: Upload, file: File) -> Reading:
    """Without a job, so `upload` need not be saved."""
    keep_file(upload, file)
    return add_version(upload, converted(upload))


def keep_file(source: Source, file: File) -> None:
    source.file_name = Path(file.name or "").name[-255:]
    storage.put(source.original, file)


def converted(source: Source, progress: Callable[[float], object] = lambda share: None) -> Document:
    from analytics.documents.conversion import convert  # Its libraries would slow the web process's start

    url = reverse("readings:picture", args=[source.folder, "name"]).removesuffix("name.webp")
    with TemporaryDirectory(prefix="readsense-") as scratch:
        original = storage.fetch(source.original, Path(scratch, "original"))
        parse = partial(convert, original, source.file_name, Pictures(Path(scratch), url))
        document = isolated(parse, CONVERSION_CAPS, progress)
        for picture in Path(scratch).glob("*.webp"):
            with picture.open("rb") as file:
                storage.put(f"{source.directory}/{picture.name}", File(file))
    return document


@transaction.atomic
def add_version(upload: Upload, document: Document) -> Reading:
    if upload.reading_id:
        page = Page.objects.select_for_update().get(pk=upload.reading_id)
    else:
        title = upload.title or document.title or Path(upload.file_name).stem.replace("_", " ")
        page = upload.course.pages.create(path=f"reading-{new_code()}", title=title[:TITLE_CHARACTERS])
    before = written_blocks(page)
    ids = store_blocks(page, document)
    reading, _ = Reading.objects.update_or_create(page=page, defaults={"html": document.html})
    Version.objects.create(
        reading=reading,
        number=reading.versions.count() + 1,
        folder=upload.folder,
        file_name=upload.file_name,
        block_ids=ids,
        words=sum(block.words for block in document.blocks),
        sheets=document.sheets,
        notes=document.notes,
    )
    store_snapshot(reading, [(block.key, pk) for block, pk in zip(document.blocks, ids, strict=True)])
    note_edits(page, before)
    return reading


def store_blocks(page: Page, document: Document) -> list[int]:
    """Unchanged blocks keep their rows. Those that are gone keep theirs too, for the earlier versions."""
    ids = block_ids(page, document.blocks)
    if NO_BLOCK in ids:
        raise InputError(
            f"Its versions would hold over {MAX_BLOCKS_PER_PAGE:,} paragraphs. Add it as a new reading."
        )
    rows = [stored_form(page, block, None) for block in document.blocks]
    for row, pk, text in zip(rows, ids, document.texts, strict=True):
        row.pk, row.text = pk, text
    # An upsert, since bulk_update would hold the write lock for seconds on a book.
    fields = ["author_id", "kind", "level", "words", "text"]
    Block.objects.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=fields)
    return ids


def store_snapshot(reading: Reading, keyed_ids: list[tuple[str, int]]) -> None:
    """For heat maps. A frame without scripts would load every picture, so heat.ts loads them."""
    page = reading.page
    body = reading.html.replace('<img loading="lazy" src=', "<img data-src=")
    head = f'<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="{static("reading.css")}">'
    page.snapshots.all().delete()
    page.snapshots.create(
        is_accepted=True, title=page.title, blocks=[], block_ids=keyed_ids, document=head + body
    )
    changes.topics_changed(page.course_id)
    changes.pages_changed([page.pk])
