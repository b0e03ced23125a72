import csv
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from analytics.gaze.parameters import Detector, Direction, Parameters
from analytics.gaze.report import indicator_table
from readsense_site.commands import PlainCommand
from readsense_site.web.exports import as_text

CHOICES = ("detector", "direction", "trial_start", "trial_end", "stimulus_variables")
SCREEN = ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")


class Command(PlainCommand):
    help = "Prints the reading indicators of each trial in eye-tracking files, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", type=Path, nargs="+", metavar="FILE", help="recordings, and any .ias files"
        )
        parser.add_argument("--detector", choices=get_args(Detector), help="of fixations")
        parser.add_argument("--direction", choices=get_args(Direction), help="of the text")
        for name in SCREEN:
            parser.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="N", help="of the screen")
        parser.add_argument("--trial-start", metavar="TEXT", help="the message that starts a trial")
        parser.add_argument("--trial-end", metavar="TEXT", help="the message that ends one")
        parser.add_argument(
            "--stimulus-variables", metavar="NAMES", help="the trial variables that name the text"
        )

    def handle(self, files: list[Path], **options: Any) -> None:
        given = {name: options[name] for name in CHOICES if options[name]}
        given["screen"] = {name: options[name] for name in SCREEN}
        table = indicator_table(files, Parameters.from_json(given))
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            map(as_text, row) for row in [table.columns, *table.rows()]
        )
