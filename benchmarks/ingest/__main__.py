"""Simulated students against `readsense serve`, with every check on and its workers analysing.

The `sqlite` part compares the cost with a peer's. The `postgresql` part holds a university's load.
"""

import argparse
import resource
import sys
from typing import Any

from benchmarks.harness import report
from benchmarks.ingest import comparison, university
from benchmarks.site import in_own_process


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    if isinstance(value, list):
        return [*map(rounded, value)]
    return round(float(value), 1 if abs(value) > 10 else 3) if isinstance(value, float) else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["sqlite", "postgresql"], help="default: both")
    parser.add_argument("--students", type=int, help="default: 5,000 on SQLite, 10,000 on PostgreSQL")
    parser.add_argument("--seconds", type=int, help="default: 30 on SQLite, 300 on PostgreSQL")
    parser.add_argument(
        "--batch-seconds", type=int, default=2, help="on PostgreSQL; default: 2, as the snippet sends"
    )
    parser.add_argument(
        "--drain",
        choices=["due", "hurried", "none"],
        default="hurried",
        help="after the load, wait for jobs as they fall due, make all due now (default), or leave them",
    )
    parser.add_argument("--data", help="not used: the students are simulated")
    options = parser.parse_args()
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, ((options.students or 10_000) + 1000, hard))
    figures: dict[str, Any] = {}
    if options.part != "postgresql":
        figures = in_own_process(comparison.measure, options.students or 5_000, options.seconds or 30)
        print(rounded(figures), file=sys.stderr)
    if options.part != "sqlite":
        size = (options.students or 10_000, options.seconds or 300, options.batch_seconds)
        figures["postgresql"] = in_own_process(university.measure, *size, options.drain)
    report(rounded(figures))


if __name__ == "__main__":
    main()
