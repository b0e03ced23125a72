import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analytics.formats import describe
from readsense_site.commands import PlainCommand


class Command(PlainCommand):
    help = "Prints JSON about a file or NIRx folder that ReadSense can import."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="eye tracking, fNIRS, a roster or grades")

    def handle(self, file: Path, **_: Any) -> None:
        self.stdout.write(json.dumps(describe(file), indent=2, ensure_ascii=False))
