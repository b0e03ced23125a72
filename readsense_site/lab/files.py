"""Stored files: where they go, how they leave with their rows, and how they are downloaded."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, TypeVar

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.http import FileResponse

BLOCK_BYTES = 2**20

ModelType = TypeVar("ModelType", bound=type[models.Model])


def store(study_id: int, content: IO[bytes]) -> str:
    """The name for a `FileField`. It is random, since users' file names often name a person."""
    file = content if isinstance(content, File) else File(content)
    return default_storage.save(f"studies/{study_id}/{secrets.token_hex(16)}", file)


def discard(name: str | None) -> None:
    """Delete a stored file once the current transaction has committed."""
    if name:
        transaction.on_commit(partial(default_storage.delete, name))


@contextmanager
def staged() -> Iterator[set[str]]:
    """Names of files stored ahead of their rows. Those still in the set at the end are deleted."""
    names: set[str] = set()
    try:
        yield names
    finally:
        for name in names:
            default_storage.delete(name)


def owns_files(model: ModelType) -> ModelType:
    """A class decorator: a row's files are deleted with it, also in a cascade."""
    post_delete.connect(_discard_files, model)
    return model


def _discard_files(instance: models.Model, **_: Any) -> None:
    for field in instance._meta.fields:
        if isinstance(field, models.FileField):
            discard(getattr(instance, field.name).name)


def download(file: IO[bytes], name: str, content_type: str = "application/octet-stream") -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
