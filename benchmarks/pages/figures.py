"""What is measured on one term, and the figures that two terms give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

BIG_EXPORT_BYTES = 2**20


class Choice(NamedTuple):
    route: str
    role: str
    combination: int  # Of the example arguments, so that it means the same in another term
    query: str

    def __str__(self) -> str:
        return self.route + self.query + " (student)" * (self.role == "student")


@dataclass
class Timing:
    is_export: bool
    is_page: bool
    has_chart: bool
    url: str
    first_ms: float
    median_ms: float
    p95_ms: float
    cpu_ms: float
    first_byte_ms: float
    memory_mb: float
    size_bytes: int
    is_streamed: bool
    queries: int


@dataclass
class Measured:
    students: int
    routes: dict[Choice, Timing] = field(default_factory=dict)
    changes_ms: Mapping[str, float] = field(default_factory=dict)
    missed: Mapping[str, str] = field(default_factory=dict)
    not_timed: Mapping[str, str] = field(default_factory=dict)
    jobs_cpu_s: Mapping[str, float] = field(default_factory=dict)
    usable_s: Mapping[str, float] = field(default_factory=dict)
    drawn_s: Mapping[str, float] = field(default_factory=dict)


def worst(name: str, values: Mapping[Any, float]) -> dict[str, object]:
    """The largest value, and under `name_at` where it was."""
    place, value = max(values.items(), key=lambda item: item[1], default=(None, 0))
    return {name: round(value, 2), f"{name}_at": str(place)} if values else {}


def print_table(terms: list[Measured]) -> None:
    columns = f"{'first':>8}{'median':>8}{'p95':>8}{'CPU':>8}{'queries':>8}{'kB':>7}"
    sizes = " and then ".join(f"{term.students:,}" for term in terms)
    print(f"Milliseconds at {sizes} simulated students\n{'':40}{' |'.join([columns] * len(terms))}")
    for choice in sorted(terms[0].routes, key=lambda choice: -terms[0].routes[choice].median_ms):
        cells = [
            f"{each.first_ms:8.0f}{each.median_ms:8.0f}{each.p95_ms:8.0f}{each.cpu_ms:8.0f}"
            f"{each.queries:8}{each.size_bytes / 1000:7.0f}"
            for each in (term.routes[choice] for term in terms)
        ]
        print(f"{choice!s:40}{' |'.join(cells)}")
    for route, ms in sorted(terms[0].changes_ms.items(), key=lambda item: -item[1]):
        print(f"{route:40}{ms:8.0f}  a change, timed once")
    for route, reason in terms[0].not_timed.items():
        print(f"{route:40}not timed: {reason}")
    for page, seconds in terms[0].usable_s.items():
        print(f"{page:40}usable in {seconds:.2f} s, every chart drawn in {terms[0].drawn_s[page]:.2f} s")
    for job in terms[0].jobs_cpu_s:
        print(f"{job:40}{' | '.join(f'{term.jobs_cpu_s[job]:.3f} CPU s' for term in terms)}")


def term_figures(terms: list[Measured]) -> dict[str, object]:
    small, large = terms[0], terms[-1]
    pages = {choice: each for choice, each in small.routes.items() if not each.is_export}
    exports = {choice: each for choice, each in large.routes.items() if each.is_export}
    big = {choice: each for choice, each in exports.items() if each.size_bytes > BIG_EXPORT_BYTES}
    figures: dict[str, object] = {
        "routes_timed": len({choice.route for choice in small.routes}) + len(small.changes_ms),
        **worst("worst_p95_ms", {choice: each.p95_ms for choice, each in pages.items()}),
        **worst("worst_first_request_ms", {choice: each.first_ms for choice, each in pages.items()}),
        **worst("worst_change_ms", small.changes_ms),
        **worst("worst_usable_s", small.usable_s),
        **worst("worst_charts_drawn_s", small.drawn_s),
        **worst(
            "worst_export_first_byte_ms", {choice: each.first_byte_ms for choice, each in exports.items()}
        ),
        **worst("worst_export_memory_mb", {choice: each.memory_mb for choice, each in exports.items()}),
        "big_exports_not_streamed": [str(choice) for choice, each in big.items() if not each.is_streamed],
        **worst("worst_job_cpu_s", large.jobs_cpu_s),
    }
    if large is not small:
        pairs = {choice: (each, large.routes[choice]) for choice, each in small.routes.items()}
        growth = {choice: many.median_ms / few.median_ms for choice, (few, many) in pairs.items()}
        job_growth = {job: large.jobs_cpu_s[job] / cpu_s for job, cpu_s in small.jobs_cpu_s.items()}
        figures |= worst("worst_growth_at_10x", growth) | worst("worst_job_growth_at_10x", job_growth)
        figures["query_counts_differ"] = {
            str(choice): [few.queries, many.queries]
            for choice, (few, many) in pairs.items()
            if few.queries != many.queries
        }
    return figures
