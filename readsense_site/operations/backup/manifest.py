import zipfile
from datetime import datetime

import msgspec
from django.template.defaultfilters import pluralize

from analytics.errors import InputError

FORMAT = 1
MANIFEST, SECRET_KEY, TABLES, FILES = "manifest.json", "secret_key", "tables/", "files/"
LATER_VERSION = "The backup is from a later version of ReadSense. Install that version, or a newer one."

MigrationKey = tuple[str, str]


class Table(msgspec.Struct):
    columns: list[str]
    rows: int
    last_id: int  # The highest ever given out, so that a deleted row's id and tokens never pass to a new one


class Manifest(msgspec.Struct):
    format: int
    version: str
    made_at: datetime
    migrations: list[MigrationKey]
    tables: dict[str, Table]
    files: list[str]
    lost_files: list[str]  # Named by a row, but already missing from the site

    def __str__(self) -> str:
        rows, files = sum(table.rows for table in self.tables.values()), len(self.files)
        return f"{rows:,} rows and {files:,} file{pluralize(files)}"


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise InputError("The file is not a ReadSense backup.")
    facts = msgspec.json.decode(archive.read(MANIFEST), type=dict)
    if msgspec.convert(facts.get("format"), int) > FORMAT:
        raise InputError(LATER_VERSION)
    return msgspec.convert(facts, Manifest)
