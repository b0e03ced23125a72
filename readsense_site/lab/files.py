"""Stored files: where they go, how those without a row are cleared up, and how they are downloaded."""

import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils import timezone

from readsense_site.lab.models.files import LooseFiles, file_fields
from readsense_site.web import storage

BLOCK_BYTES = 2**20
LONGEST_STAGING = timedelta(days=1)
NOTES_PER_SWEEP = 30_000  # SQLite takes no more parameters


class Staged(set[str]):
    """Names of files that are stored ahead of their rows."""

    def __init__(self, study_id: int) -> None:
        self.prefix = f"studies/{study_id}/{secrets.token_hex(8)}"

    def store(self, content: IO[bytes]) -> str:
        """The name for a `FileField`. It is random, since users' file names often name a person."""
        file = content if isinstance(content, File) else File(content)
        self.add(name := default_storage.save(self.prefix + secrets.token_hex(8), file))
        return name

    def write(self, save: Callable[[IO[bytes]], object]) -> str:
        """Stores what `save` writes."""
        with tempfile.TemporaryFile() as content:
            save(content)
            return self.store(content)


@contextmanager
def staged(study_id: int) -> Iterator[Staged]:
    """Files that are still in the set at the end are deleted."""
    names = Staged(study_id)
    note = LooseFiles.objects.create(
        name=names.prefix, is_prefix=True, due_at=timezone.now() + LONGEST_STAGING
    )
    try:
        yield names
    finally:
        for name in names:
            default_storage.delete(name)
    note.delete()  # Not after an error, which may have left half a file


def delete_loose() -> None:
    """Only what is noted: to delete every unknown file would empty a storage that met the wrong database."""
    due = list(LooseFiles.objects.filter(due_at__lte=timezone.now()).order_by("due_at")[:NOTES_PER_SWEEP])
    for note in due:
        for name in _unowned(note.name) if note.is_prefix else [note.name]:
            default_storage.delete(name)
    LooseFiles.objects.filter(pk__in=[note.pk for note in due]).delete()


def _unowned(prefix: str) -> set[str]:
    names = {name for name in storage.names_in(prefix.rpartition("/")[0]) if name.startswith(prefix)}
    for model in apps.get_models():
        for field in file_fields(model):
            rows = model._base_manager.filter(**{f"{field}__startswith": prefix})
            names -= set(rows.values_list(field, flat=True))
    return names


def download(file: IO[bytes], name: str, content_type: str = "application/octet-stream") -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
