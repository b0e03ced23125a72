from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.exceptions import SuspiciousFileOperation
from django.core.management import CommandError
from django.db import DatabaseError

from analytics.errors import InputError
from readsense_site.commands import PlainCommand
from readsense_site.operations.backup.restoring import restore


class Command(PlainCommand):
    help = "Restores a backup into an empty site, on SQLite or PostgreSQL, and migrates it to this version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="made by `readsense backup`")

    def handle(self, file: Path, **_: Any) -> None:
        try:
            manifest, has_same_key = restore(file)
        except (InputError, OSError, DatabaseError, SuspiciousFileOperation) as error:
            raise CommandError(f"Nothing was restored. {error}") from None
        if not has_same_key:
            self.stderr.write(
                "READSENSE_SECRET_KEY is not the backup's key, so everyone must sign in again, and anonymous "
                f"readers start afresh. To avoid that, set it to the output of: unzip -p {file} secret_key"
            )
        made_at = f"{manifest.made_at:%Y-%m-%d %H:%M} UTC"
        self.stdout.write(f"Restored {manifest}, as of {made_at}. Start the site with its old settings.")
