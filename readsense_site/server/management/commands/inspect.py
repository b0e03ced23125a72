import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from analytics.errors import InputError
from analytics.formats import describe


class Command(BaseCommand):
    help = "Prints JSON about a file or NIRx folder that ReadSense can import."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **_: Any) -> None:
        try:
            self.stdout.write(json.dumps(describe(file), indent=2, ensure_ascii=False))
        except InputError as error:
            raise CommandError(error) from None
