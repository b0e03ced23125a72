"""Puts the download together, and sends it while it is being made."""

import io
import time
import zipfile
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.db import models
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import camel_case_to_spaces, slugify

from readsense_site.courses.consent import keeping_period
from readsense_site.lab.models import Recording
from readsense_site.privacy import inventory, shared_rows
from readsense_site.privacy.export.formats import as_csv, as_json
from readsense_site.privacy.export.recordings import Member, lab_files, stored_bytes, visit_files
from readsense_site.privacy.export.rows import DECODERS, rows_of
from readsense_site.privacy.subjects import Subject
from readsense_site.tracking.models import Visit

SEND_BYTES = 2**18


def download(subject: Subject) -> StreamingHttpResponse:
    name = content_disposition_header(True, f"readsense-data-{timezone.localdate()}.zip") or ""
    return StreamingHttpResponse(
        zipped(members(subject)), content_type="application/zip", headers={"Content-Disposition": name}
    )


def members(subject: Subject) -> Iterator[Member]:
    listed = []
    for model, table in inventory.personal():
        rows = rows_of(model, table, subject)
        if (first := next(rows, None)) is None:
            continue
        words = camel_case_to_spaces(model.__name__).replace("_", " ")
        name = f"tables/{model._meta.app_label}-{slugify(words)}"
        fields = table.columns(model)
        if any(isinstance(field, models.JSONField) or field.name in DECODERS for field in fields):
            name, content = f"{name}.json", as_json(chain([first], rows))
        else:
            name, content = f"{name}.csv", as_csv(list(first), (row.values() for row in chain([first], rows)))
        listed.append((name, table.purpose))
        yield name, content
    for visit in Visit.objects.filter(enrolment__in=subject.enrolments).select_related("page").order_by("pk"):
        folder = f"visits/{timezone.localdate(visit.started_at)}-{_slug(visit.page)}-{visit.pk}"
        yield from ((f"{folder}/{name}", content) for name, content in visit_files(visit))
    for recording in Recording.objects.filter(participant__in=subject.participants).order_by("pk"):
        folder = f"lab/{_slug(recording.participant.study)}/recording-{recording.pk}"
        yield from ((f"{folder}/{name}", content) for name, content in lab_files(recording))
    for upload in shared_rows.sole_originals(subject):
        yield f"lab/{_slug(upload.study)}/originals/{upload.pk}-{upload.name}", stored_bytes(upload.file)
    context = {"subject": subject, "tables": listed, "period": keeping_period()}
    yield "README.txt", [render_to_string("privacy/readme.txt", context).encode()]


def _slug(thing: object) -> str:
    return slugify(str(thing).replace("/", " "), allow_unicode=True)[:40] or "untitled"


class _Pipe(io.RawIOBase):
    """It cannot seek, so `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = self.waiting, bytearray()
        return bytes(taken)


def zipped(files: Iterator[Member]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in files:
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=name.startswith("lab/")) as member:
                for piece in pieces:
                    member.write(piece)
                    if len(pipe.waiting) >= SEND_BYTES:
                        yield pipe.take()
    yield pipe.take()
