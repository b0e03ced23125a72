"""Times every page, export and API route on the real server, in a simulated term and one ten times its size.

A term has 20 readings. Fifty simulated students go through the real ingest, analysis and training, and the
rest of the class are copies of their rows; class summaries, the roster and lab links are then made for the
whole class. The two lab studies and the models' training sets are the same at every size.
"""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import REAL_DATA, report
from benchmarks.pages.figures import Measured, print_table, term_figures, worst
from benchmarks.pages.terms import SEED, call_in, term_of

ON_EACH_TERM = ("routes", "sign-ins", "changes", "browser", "jobs")
PARTS = (*ON_EACH_TERM, "live", "upkeep", "start", "commands", "uploads", "library")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    parser.add_argument(
        "--students", nargs="+", type=int, default=[500, 5000], help="multiples of 50; default: %(default)s"
    )
    parser.add_argument("--only", default="", help="a regular expression for the names of routes")
    parser.add_argument("--repeats", type=int, default=20, help="in the first term; a fifth of it in others")
    parser.add_argument("--readers", type=int, default=300, help="who read at once; default: %(default)s")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--terms", type=Path, help="keep the terms here, and use any that it holds")
    parser.add_argument("--data", type=Path, default=REAL_DATA, help="default: %(default)s")
    return parser.parse_args()


def time_terms(options: argparse.Namespace, home: Path) -> list[Measured]:
    terms: list[Measured] = []
    for students in options.students:
        choices = list(terms[0].routes) if terms else None
        repeats = max(options.repeats // 5, 1) if terms else options.repeats
        with term_of(students, home, options.seed) as folder:
            arguments = (students, options.parts, options.only, repeats, choices)
            terms.append(call_in(folder, "pages.measuring.measure", *arguments))
    print_table(terms)
    return terms


def time_upkeep(options: argparse.Namespace, home: Path) -> dict[str, object]:
    figures: dict[str, object] = {}
    for students in options.students:
        with term_of(students, home, options.seed) as folder:
            times_s = call_in(folder, "pages.commands.time_upkeep", students == options.students[0])
        figures |= {f"{name}_{students}_s": round(seconds, 1) for name, seconds in times_s.items()}
    return figures


def time_tools(options: argparse.Namespace) -> dict[str, object]:
    """The parts that need no term. Each has an empty site of its own."""
    figures: dict[str, object] = {}
    for part, function, *arguments in (
        ("start", "commands.time_starts"),
        ("commands", "commands.time_commands", options.seed),
        ("uploads", "uploading.measure", options.data, options.seed),
        ("library", "library.measure", options.seed),
    ):
        if part in options.parts:
            with tempfile.TemporaryDirectory() as folder:
                times_s = call_in(Path(folder), f"pages.{function}", *arguments)
            for name, seconds in times_s.items():
                print(f"{part:10}{name:70}{seconds:9.3f} s")
            figures |= times_s if part == "start" else worst(f"worst_of_{part}_s", times_s)
            if part == "commands":
                figures["inspect_small_s"] = round(times_s["inspect small.asc"], 2)
    return figures


def main() -> None:
    options = parse_options()
    figures: dict[str, object] = {"students": options.students, "data": "simulated"}
    missed: dict[str, str] = {}
    with contextlib.ExitStack() as stack:
        home = options.terms or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.mkdir(parents=True, exist_ok=True)
        if set(ON_EACH_TERM) & set(options.parts):
            terms = time_terms(options, home)
            figures |= term_figures(terms)
            missed = {route: why for term in terms for route, why in term.missed.items()}
        if "live" in options.parts:
            with term_of(options.students[0], home, options.seed) as folder:
                figures |= call_in(folder, "pages.live.measure", options.readers, options.seed)
        if "upkeep" in options.parts:
            figures |= time_upkeep(options, home)
    figures |= time_tools(options)
    for route, why in missed.items():
        print(f"No example gets into {route}: {why}. See benchmarks/pages/examples.py.", file=sys.stderr)
    report(figures | {"routes_missed": sorted(missed)})
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
