"""Reads one upload, and stores each person's recording in it by itself."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet

from analytics.errors import InputError
from analytics.formats.content import read_chunks
from readsense_site.lab import archives, deleting, files, limits
from readsense_site.lab.access import recordings_of
from readsense_site.lab.kinds import Found, Kind, MappingNeededError, Material, all_kinds, fallback_kind
from readsense_site.lab.mappings import columns_digest
from readsense_site.lab.models import Recording, Upload
from readsense_site.lab.models.files import discard
from readsense_site.lab.models.studies import CODE_CHARACTERS
from readsense_site.lab.participants import erase_again
from readsense_site.lab.paths import is_by_product
from readsense_site.lab.recordings import reanalyse
from readsense_site.lab.studies import touch
from readsense_site.web import storage
from readsense_site.web.isolation import Caps, isolated


def import_upload(upload_id: int) -> None:
    upload = _readable(upload_id).select_related("study").first()
    if upload is None:
        return None
    try:
        with _laid_out(upload) as path:
            if archives.is_archive(path):
                return archives.unpack(upload, path)
            kind, content = _read(upload, path)
            if isinstance(content, Material):
                return _keep_material(upload, content)
            return _keep_recordings(upload, kind, content, _source_digest(upload, path))
    except InputError as error:
        if is_by_product(upload.path):
            _refuse(upload, Upload.State.UNUSED, "Kept, though no recording needs it.")
        elif isinstance(error, MappingNeededError):
            _refuse(upload, Upload.State.NEEDS_MAPPING, str(error))
        else:
            _refuse(upload, Upload.State.FAILED, str(error))


def give_up(upload_id: int) -> None:
    if upload := _readable(upload_id).first():
        message = "Reading it stopped unexpectedly. It may be damaged, or too large for the server's memory."
        _refuse(upload, Upload.State.FAILED, message)


def _readable(upload_id: int) -> QuerySet[Upload]:
    """Empty once it is deleted, or has turned out to be another file's companion."""
    settled = (Upload.State.COMPANION, Upload.State.UNPACKED)
    return Upload.objects.filter(pk=upload_id).exclude(state__in=settled).exclude(file="")


@contextmanager
def _laid_out(upload: Upload) -> Iterator[Path]:
    """A copy on the local disk, among its companions, since storage may be remote."""
    with tempfile.TemporaryDirectory(prefix="readsense-") as scratch:
        # Some formats name a participant after the folder that holds their files.
        root = Path(scratch, "unnamed")
        for original in (upload, *upload.companions.order_by("pk")):
            (root / original.path).parent.mkdir(parents=True, exist_ok=True)
            storage.fetch(original.file.name or "", root / original.path)
        yield root / upload.path


def _read(upload: Upload, path: Path) -> tuple[Kind, Sequence[Found] | Material]:
    size_bytes = sum(map(len, read_chunks(path))) + sum(other.size_bytes for other in upload.companions.all())
    caps = Caps(limits.PARSER_MEMORY_BYTES + limits.PARSER_MEMORY_PER_BYTE * size_bytes, limits.PARSER_CPU_S)
    try:
        return isolated(partial(_recognise_and_read, path), caps)
    except MappingNeededError as error:
        upload.table, upload.columns_digest = error.table, columns_digest(error.table["columns"])
        mapping = upload.study.mappings.filter(columns_digest=upload.columns_digest).first()
        if mapping is None:
            raise
    kind = all_kinds()[mapping.kind]
    return kind, isolated(partial(kind.read, path, mapping.settings), caps)


def _recognise_and_read(path: Path) -> tuple[Kind, Sequence[Found] | Material]:
    from analytics.formats.workbook import reusing_workbooks  # Polars would slow the web process

    with reusing_workbooks():
        kind = next((kind for kind in all_kinds().values() if kind.recognises(path)), fallback_kind())
        return kind, kind.read(path, None)


def _source_digest(upload: Upload, path: Path) -> str:
    digest = hashlib.sha256("".join(sorted(other.sha256 for other in upload.companions.all())).encode())
    for chunk in read_chunks(path):
        digest.update(chunk)
    return digest.hexdigest()


def _settle(upload: Upload, state: Upload.State, message: str) -> bool:
    """Opens each transaction that stores an outcome. False if none is wanted any more."""
    touch(upload.study_id)
    table = {"table": upload.table, "columns_digest": upload.columns_digest}
    return _readable(upload.pk).update(state=state, message=message.replace("\0", ""), **table) > 0


@transaction.atomic
def _refuse(upload: Upload, state: Upload.State, message: str) -> None:
    """Recordings from an earlier reading stay, so that a mistaken column mapping loses nothing."""
    _settle(upload, state, message)


@transaction.atomic
def _keep_material(upload: Upload, material: Material) -> None:
    if _settle(upload, Upload.State.MATCHING, material.description):
        material.keep(upload)


def _keep_recordings(upload: Upload, kind: Kind, found: Sequence[Found], digest: str) -> None:
    if not found:
        raise InputError("The file holds no recording.")
    if len(found) > limits.FILE_RECORDINGS:
        raise InputError(f"The file holds more than {limits.FILE_RECORDINGS:,} recordings. Split it.")
    people = len({one.code for one in found})
    message = found[0].format + (f", {people:,} participants" if people > 1 else "")
    with files.staged(upload.study_id) as unclaimed:
        names = [unclaimed.write(one.save) for one in found]
        with transaction.atomic():
            if not _settle(upload, Upload.State.IMPORTED, message) or _is_set_aside_as_repeat(upload, digest):
                return
            _replace_recordings(upload, kind, digest, list(zip(found, names, strict=True)))
        unclaimed.clear()


def _is_set_aside_as_repeat(upload: Upload, digest: str) -> bool:
    """The same content under another name, or gzipped, leaves only a note."""
    alike = recordings_of(upload.study).filter(source_digest=digest).exclude(upload=upload)
    twin = alike.first()
    if twin is None or upload.recordings.exists():
        return False
    if twin.upload:
        upload.copies.add(twin.upload)
    Upload.objects.filter(pk__in=[other.pk for other in deleting.own_companions([upload])]).delete()
    upload.companions.clear()
    discard(upload.file.name)
    message = f"The same as {twin.upload or 'an earlier file'}, so nothing was added."
    Upload.objects.filter(pk=upload.pk).update(state=Upload.State.REPEAT, message=message, file="", table={})
    return True


def _replace_recordings(upload: Upload, kind: Kind, digest: str, stored: list[tuple[Found, str]]) -> None:
    """A recording that was read before keeps its id, its settings and its corrected code."""
    study, seen = upload.study, Counter[str]()
    earlier = {(recording.kind, recording.part): recording for recording in upload.recordings.all()}
    for found, name in stored:
        code = "".join(filter(str.isprintable, found.code)).strip()[:CODE_CHARACTERS] or "unnamed"
        seen[code] += 1
        part = f"{code} {seen[code]}"
        if recording := earlier.pop((kind.name, part), None):
            discard(recording.file.name)
        else:
            participant, _ = study.participants.get_or_create(code=code)
            recording = Recording(participant=participant, upload=upload, kind=kind.name, part=part)
        recording.file, recording.source_digest, recording.format = name, digest, found.format
        recording.rate_hz, recording.duration_s = found.rate_hz, found.duration_s
        recording.save()
    if earlier:
        upload.recordings.filter(pk__in=[recording.pk for recording in earlier.values()]).delete()
        deleting.delete_bare_participants(study)
    reanalyse(study, upload.recordings.all())
    erase_again(upload)
