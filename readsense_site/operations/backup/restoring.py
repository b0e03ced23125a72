"""Restoring a backup into an empty site, whatever database and earlier version it came from."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from analytics.errors import InputError
from readsense_site.operations.backup import tables
from readsense_site.operations.backup.manifest import (
    FILES,
    LATER_VERSION,
    SECRET_KEY,
    TABLES,
    Manifest,
    read_manifest,
)
from readsense_site.operations.backup.schema import Models, Schema, present_schema
from readsense_site.web import storage

# A site fills these merely by running.
NOT_CONTENT = {"auth_permission", "django_content_type", "django_session", "jobs_job", "operations_heartbeat"}
NOT_EMPTY = "This site is not empty{}. Restore into a new data folder or database."


def restore(path: Path) -> tuple[Manifest, bool]:
    """Also tells whether the site now has the backup's secret key. After an error, it is still empty."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest, key = read_manifest(archive), archive.read(SECRET_KEY).decode()
            if Schema(manifest.migrations).unknown:
                raise InputError(LATER_VERSION)
            _check_empty()
            with _files(archive, manifest):
                _load(archive, manifest)
                try:
                    call_command("migrate", verbosity=0)
                    if settings.SECRET_KEY_IS_GENERATED:
                        settings.SECRET_KEY_FILE.write_text(key)
                except BaseException:
                    with _transaction():
                        _drop_tables()
                    raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"The file is damaged, or is not a ReadSense backup: {error}") from None
    return manifest, settings.SECRET_KEY_IS_GENERATED or key == settings.SECRET_KEY


def _check_empty() -> None:
    schema = present_schema()
    if schema.unknown:
        raise InputError(NOT_EMPTY.format(": it has a later version's tables"))
    for table, model in schema.models().items():
        if table not in NOT_CONTENT and model._base_manager.exists():
            raise InputError(NOT_EMPTY.format(f": {table} has rows"))


@contextmanager
def _files(archive: zipfile.ZipFile, manifest: Manifest) -> Iterator[None]:
    """A site that moves to another database may keep its storage, so files already there are left alone."""
    added = []
    try:
        for name in manifest.files:
            if not storage.has(name, archive.getinfo(FILES + name).file_size):
                with archive.open(FILES + name) as packed, tempfile.TemporaryFile() as content:
                    shutil.copyfileobj(packed, content)  # Its checksum is tested before anything is stored
                    added.append(name)
                    storage.put(name, File(content))
        yield
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _load(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    with _transaction():
        _check_empty()  # Again, since the files may have taken long
        _drop_tables()
        schema = Schema(manifest.migrations)
        schema.create()
        connection.check_constraints()  # Also defers those that a migration made immediate
        models = schema.models()
        _delete_rows(models)
        for name, table in manifest.tables.items():
            with archive.open(TABLES + name) as source:
                tables.load(models[name], table, source)
        connection.check_constraints()


@contextmanager
def _transaction() -> Iterator[None]:
    """Both databases can roll back changes to tables, so even a killed restore leaves no half of a site."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        tables.lift_time_limits()
        yield


def _drop_tables() -> None:
    ours = {*present_schema().models(), MigrationRecorder.Migration._meta.db_table}
    with connection.schema_editor(atomic=False) as editor, connection.cursor() as cursor:
        for table in ours.intersection(connection.introspection.table_names()):
            cursor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _delete_rows(models: Models) -> None:
    """Those that migrations add, which the backup has too."""
    with connection.cursor() as cursor:
        for table in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
