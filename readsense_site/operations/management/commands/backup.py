from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from analytics.errors import InputError
from readsense_site.commands import PlainCommand
from readsense_site.operations.backup.saving import back_up


class Command(PlainCommand):
    help = "Writes the database, its files and the secret key to one file. The site can go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="such as readsense.zip; an earlier backup there is replaced"
        )

    def handle(self, file: Path, **_: Any) -> None:
        try:
            manifest = back_up(file)
        except (InputError, OSError, DatabaseError) as error:
            raise CommandError(f"No backup was made. {error}") from None
        for name in manifest.lost_files:
            self.stderr.write(f"Missing from the file storage, and so from the backup: {name}")
        self.stdout.write(f"Backed up {manifest} to {file}. Keep it as private as the site itself.")
