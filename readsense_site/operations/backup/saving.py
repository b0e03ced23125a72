"""Backing up a site while it runs."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import FileField
from django.utils import timezone

from analytics.errors import InputError
from readsense_site.operations.backup import tables
from readsense_site.operations.backup.manifest import FILES, FORMAT, MANIFEST, SECRET_KEY, TABLES, Manifest
from readsense_site.operations.backup.schema import Models, Schema, require_site
from readsense_site.operations.models import Heartbeat
from readsense_site.readings.models import Upload, Version
from readsense_site.web import storage

MAX_SNAPSHOTS = 20
BLOCK_BYTES = 2**20


def back_up(path: Path) -> Manifest:
    """The file appears whole or not at all, and only its owner can read it."""
    schema = require_site()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise InputError(f"{path} exists and is not a backup, so it is not replaced.")
    with tempfile.TemporaryDirectory(prefix=".readsense-backup-", dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write(archive, schema)
            os.fsync(file.fileno())
        draft.replace(path)
    return manifest


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).exists()


def _write(archive: zipfile.ZipFile, schema: Schema) -> Manifest:
    """The site may delete a file that a snapshot names. A newer snapshot then no longer names it."""
    models = schema.models()
    models.pop(Heartbeat._meta.db_table, None)
    copied: set[str] = set()
    missed_before: set[str] = set()
    for _ in range(MAX_SNAPSHOTS):
        with _snapshot():
            made_at, names = timezone.now(), dict.fromkeys(named_files(models))
            copied.update([name for name in names if name not in copied and _copy(name, archive)])
            missed = names.keys() - copied
            if missed <= missed_before:
                manifest = Manifest(
                    FORMAT, version("readsense"), made_at, schema.keys(), {}, [], sorted(missed)
                )
                manifest.files = [name for name in names if name in copied]
                for name, model in models.items():
                    with archive.open(TABLES + name, "w", force_zip64=True) as out:
                        manifest.tables[name] = tables.dump(model, out)
                archive.writestr(SECRET_KEY, settings.SECRET_KEY)
                archive.writestr(MANIFEST, msgspec.json.encode(manifest))
                return manifest
            missed_before = missed
    raise InputError("Files are being replaced faster than they can be copied. Try when lab work is done.")


@contextmanager
def _snapshot() -> Iterator[None]:
    """All reads see one moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            tables.lift_time_limits()
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def named_files(models: Models) -> Iterator[str]:
    for table, model in models.items():
        rows = model._base_manager.order_by()
        for field in model._meta.local_concrete_fields:
            if isinstance(field, FileField):
                yield from filter(None, rows.values_list(field.name, flat=True))
        if table in (Version._meta.db_table, Upload._meta.db_table):
            for folder in rows.values_list("folder", flat=True):
                source = Version(folder=folder)
                if table == Version._meta.db_table:  # An upload's pictures are made again
                    yield from storage.names_in(source.directory)
                yield source.original


def _copy(name: str, archive: zipfile.ZipFile) -> bool:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return False
    with stored, archive.open(FILES + name, "w", force_zip64=True) as out:
        shutil.copyfileobj(stored, out, BLOCK_BYTES)
    return True
