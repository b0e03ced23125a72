"""Taking files in. Reading them is a job: see importing.py."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest

from analytics.errors import InputError
from readsense_site.jobs import outbox
from readsense_site.lab import files, limits
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Study, Upload
from readsense_site.lab.paths import clean_path, is_clutter
from readsense_site.lab.studies import touch

SORT_JOB = "lab.sort_uploads"
IMPORT_JOB = "lab.import_upload"


@dataclass(frozen=True)
class Receipt:
    added: list[Upload]
    repeats: list[Upload]  # as the study had them already


def receive(study: Study, sent: Iterable[tuple[str, Any]]) -> Receipt:
    """Store each path's content unchanged, and ask for it to be read."""
    with files.staged(study.pk) as unclaimed:
        incoming = [stage(study, path, content, unclaimed) for path, content in _without_clutter(sent)]
        with transaction.atomic():
            receipt = admit(study, incoming)
        unclaimed -= {upload.file.name for upload in receipt.added}
    return receipt


def receive_request(study: Study, request: HttpRequest) -> Receipt:
    """A form's `files`. Django drops the folders from their names, so `paths` may give those, in order."""
    sent, paths = request.FILES.getlist("files"), request.POST.getlist("paths")
    if not sent:
        raise InputError("No file was sent. Choose some, or put them in a form field called “files”.")
    if paths and len(paths) != len(sent):
        raise InputError(f"There are {len(sent)} files but {len(paths)} paths.")
    return receive(study, zip(paths or [file.name or "" for file in sent], sent, strict=True))


def too_many_files() -> str:
    return f"Send up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at a time, or put them in a zip."


def _without_clutter(sent: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    return [(path, content) for name, content in sent if not is_clutter(path := clean_path(name))]


def stage(study: Study, path: str, content: IO[bytes], unclaimed: files.Staged) -> Upload:
    """An upload whose file is stored and whose row is not."""
    digest, size_bytes = hashlib.sha256(), 0
    content.seek(0)
    while block := content.read(files.BLOCK_BYTES):
        digest.update(block)
        size_bytes += len(block)
    content.seek(0)
    name = unclaimed.store(content)
    return Upload(study=study, path=path, file=name, size_bytes=size_bytes, sha256=digest.hexdigest())


def admit(study: Study, incoming: Sequence[Upload]) -> Receipt:
    """Save the staged uploads that are new to the study, as one batch. Needs a transaction."""
    if not touch(study.pk):
        raise InputError("The study has been deleted.")
    batch, receipt = uuid.uuid4(), Receipt([], [])
    alike = study.uploads.filter(sha256__in={upload.sha256 for upload in incoming})
    known = {(upload.path, upload.sha256): upload for upload in alike}
    # Under another name, equal word boxes or companions are no repeat: the name says whose they are.
    whole = alike.filter(Q(recordings__isnull=False, companions=None) | Q(state=Upload.State.UNPACKED))
    by_content = {upload.sha256: upload for upload in whole}
    paths = {upload.path for upload in incoming}
    groups = [group for kind in all_kinds().values() for group in kind.groups(paths).items()]
    grouped = {path for main, companions in groups if companions for path in (main, *companions)}
    for upload in incoming:
        renamed = None if upload.path in grouped else by_content.get(upload.sha256)
        if twin := known.get((upload.path, upload.sha256), renamed):
            receipt.repeats.append(twin)
        else:
            upload.batch = batch
            known[upload.path, upload.sha256] = upload
            receipt.added.append(upload)
    if study.uploads.count() + len(receipt.added) > limits.STUDY_FILES:
        raise InputError(f"A study holds up to {limits.STUDY_FILES:,} files. Start another for the rest.")
    Upload.objects.bulk_create(receipt.added)
    if receipt.added:
        # A file that was sent again may be the companion of a new one.
        study.uploads.filter(pk__in=[twin.pk for twin in receipt.repeats]).update(batch=batch)
        outbox.enqueue(SORT_JOB, [study.pk])
    return receipt


def read_again(upload_ids: Sequence[int]) -> None:
    """Needs a transaction that has touched the study."""
    Upload.objects.filter(pk__in=upload_ids).update(state=Upload.State.WAITING, message="")
    outbox.enqueue(IMPORT_JOB, upload_ids)


@transaction.atomic
def retry(upload: Upload) -> None:
    touch(upload.study_id)
    failed = Upload.objects.filter(pk=upload.pk, state=Upload.State.FAILED).exclude(file="")
    read_again(list(failed.values_list("pk", flat=True)))
