"""Unpacks a zip into uploads of their own, within limits."""

import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import Q, Sum
from django.template.defaultfilters import filesizeformat, pluralize

from analytics.errors import InputError
from analytics.formats.content import ZIP_METHODS
from readsense_site.lab import files, limits, uploads
from readsense_site.lab.models import Upload
from readsense_site.lab.paths import clean_path, is_clutter, unpacked_paths
from readsense_site.lab.studies import touch

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
TOO_MANY_FILES = f"The zip holds more than {limits.ZIP_MEMBERS:,} files. Send it in parts."
WORKBOOK_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}


def is_archive(path: Path) -> bool:
    """A workbook is a zip too, but is read as a table."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return False
    with _open(path) as archive:
        return WORKBOOK_PARTS.isdisjoint(archive.namelist())


def unpack(upload: Upload, path: Path) -> None:
    with _open(path) as archive, files.staged(upload.study_id) as unclaimed:
        members = [info for info in archive.infolist() if not (info.is_dir() or is_clutter(info.filename))]
        _check_limits(upload, members)
        paths = unpacked_paths(upload.path, [clean_path(info.filename) for info in members])
        incoming = [
            _stage(upload, archive, *member, unclaimed) for member in zip(members, paths, strict=True)
        ]
        with transaction.atomic():
            touch(upload.study_id)
            unread = Upload.objects.filter(pk=upload.pk, state=Upload.State.WAITING)
            if not unread.exists():
                return
            receipt = uploads.admit(upload.study, incoming)
            message = f"{len(members):,} file{pluralize(len(members))}"
            if receipt.repeats:
                message += f", of which the study had {len(receipt.repeats):,} already"
            upload.copies.add(*receipt.repeats)
            unread.update(state=Upload.State.UNPACKED, message=message)
        unclaimed -= {member.file.name for member in receipt.added}


class _ZipReader(io.FileIO):
    """`zipfile` takes in a zip's whole index with one read, before its files can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.ZIP_INDEX_BYTES:
            raise InputError(TOO_MANY_FILES)
        return super().read(size)


@contextmanager
def _open(path: Path) -> Iterator[zipfile.ZipFile]:
    with _ZipReader(path) as file:
        try:
            archive = zipfile.ZipFile(file)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError("The zip file is damaged or cut short. Upload it again.") from error
        yield archive


def _check_limits(upload: Upload, members: list[zipfile.ZipInfo]) -> None:
    """Declared sizes can be trusted: `zipfile` never gives more. Zips within a zip share its limits."""
    if not members:
        raise InputError("The zip file is empty.")
    if len(members) > limits.ZIP_MEMBERS:
        raise InputError(TOO_MANY_FILES)
    outermost, depth = upload, 1
    while outermost.archive:
        outermost, depth = outermost.archive, depth + 1
    if depth > limits.ZIP_DEPTH:
        raise InputError(f"Zips may lie {limits.ZIP_DEPTH} deep, and this one is deeper. Unpack it first.")
    within = Q(archive=outermost) | Q(archive__archive=outermost) | Q(archive__archive__archive=outermost)
    unpacked = Upload.objects.filter(within).aggregate(size=Sum("size_bytes", default=0))["size"]
    unpacked += sum(info.file_size for info in members)
    if unpacked > limits.ZIP_UNPACKED_BYTES:
        raise InputError(
            f"The zip unpacks to more than {filesizeformat(limits.ZIP_UNPACKED_BYTES)}. Send it in parts."
        )
    if unpacked > max(limits.ZIP_ALLOWANCE_BYTES, limits.ZIP_EXPANSION * outermost.size_bytes):
        raise InputError(f"The zip unpacks to more than {limits.ZIP_EXPANSION} times its size.")


def _stage(
    upload: Upload, archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str, unclaimed: files.Staged
) -> Upload:
    """A member that cannot be unpacked fails alone."""
    try:
        with tempfile.SpooledTemporaryFile(files.BLOCK_BYTES) as content:
            _extract(archive, info, content)
            member = uploads.stage(upload.study, path, content, unclaimed)
    except InputError as error:
        member = Upload(study=upload.study, path=path, state=Upload.State.FAILED, message=str(error))
    member.archive = upload
    return member


def _extract(archive: zipfile.ZipFile, info: zipfile.ZipInfo, content: IO[bytes]) -> None:
    if info.flag_bits & 1:
        raise InputError("It is locked with a password. Unpack the zip and upload its files.")
    if info.compress_type not in ZIP_METHODS:
        raise InputError("It is packed by another method than Deflate. Unpack the zip and upload its files.")
    if info.file_size > limits.FILE_BYTES:
        raise InputError(f"It is larger than {filesizeformat(limits.FILE_BYTES)}. Export it in parts.")
    try:
        with archive.open(info) as packed:
            shutil.copyfileobj(packed, content)
    except DAMAGE as error:
        raise InputError("It is damaged within the zip. Upload it again by itself.") from error
