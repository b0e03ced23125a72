"""How stored files leave with their rows."""

from functools import partial
from typing import Any, TypeVar

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.utils import timezone

ModelType = TypeVar("ModelType", bound=type[models.Model])


class LooseFiles(models.Model):
    """What a killed process may leave in the file storage. `files.delete_loose` clears it up."""

    name = models.CharField(max_length=100)
    is_prefix = models.BooleanField(default=False)
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


def discard(name: str | None) -> None:
    """Delete a stored file once the current transaction has committed."""
    if name:
        LooseFiles.objects.create(name=name, due_at=timezone.now())
        transaction.on_commit(partial(default_storage.delete, name))


def file_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, models.FileField)]


def owns_files(model: ModelType) -> ModelType:
    """A class decorator: a row's files are deleted with it, also in a cascade."""
    post_delete.connect(_discard_files, model)
    return model


def _discard_files(instance: models.Model, **_: Any) -> None:
    for field in file_fields(type(instance)):
        discard(getattr(instance, field).name)
