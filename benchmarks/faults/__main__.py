"""Kills and outages while simulated students read. Every process hit is one that this benchmark started."""

import argparse
import sys

from benchmarks.faults import parts
from benchmarks.harness import report
from benchmarks.site import in_own_process

PARTS = {"kills": parts.kills, "postgresql": parts.postgresql_outages, "sqlite": parts.sqlite_outages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="default: all")
    parser.add_argument("--kills", type=int, default=100, help="at least this many; default: %(default)s")
    parser.add_argument("--students", type=int, default=40, help="default: %(default)s")
    parser.add_argument("--data", help="not used: the students are simulated")
    options = parser.parse_args()
    figures = {}
    for name in options.part or PARTS:
        figures[name] = in_own_process(PARTS[name], options)
        print(name, figures[name], file=sys.stderr)
    totals = {
        name: sum(part[name] for part in figures.values())
        for name in (
            "acknowledged",
            "lost",
            "doubled",
            "results_compared",
            "results_differing",
            "failed_jobs",
        )
    }
    report(figures.pop("kills", {}) | totals | figures)


if __name__ == "__main__":
    main()
