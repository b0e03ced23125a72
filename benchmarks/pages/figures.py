"""What is measured on one term, and the figures that two terms give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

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


class Change(NamedTuple):
    total_ms: float
    status: int  # A form that answers 200 has shown a preview, or asked for a correction


@dataclass
class Measured:
    students: int
    routes: dict[Choice, Timing] = field(default_factory=dict)
    sign_ins_ms: Mapping[str, list[float]] = field(default_factory=dict)
    changes: Mapping[str, Change] = field(default_factory=dict)
    missed: Mapping[str, str] = field(default_factory=dict)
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
    for route in terms[0].sign_ins_ms:
        quantiles = [np.quantile(term.sign_ins_ms[route], [0.5, 0.95]) for term in terms]
        print(f"{route:40}{' |'.join(f'{median:16.0f}{p95:8.0f}' + ' ' * 23 for median, p95 in quantiles)}")
    for name, change in sorted(terms[0].changes.items(), key=lambda item: -item[1].total_ms):
        cells = [f"{term.changes[name].total_ms:8.0f}" for term in terms if name in term.changes]
        print(f"{name:70}{' |'.join(cells)}  a change, timed once; answered {change.status}")
    for page, seconds in terms[0].usable_s.items():
        print(f"{page:40}usable in {seconds:.2f} s, every chart drawn in {terms[0].drawn_s[page]:.2f} s")
    for job in terms[0].jobs_cpu_s:
        print(f"{job:40}{' | '.join(f'{term.jobs_cpu_s[job]:.3f} CPU s' for term in terms)}")


def term_figures(terms: list[Measured]) -> dict[str, object]:
    small, large = terms[0], terms[-1]
    pages = {choice: each for choice, each in small.routes.items() if not each.is_export}
    exports = {choice: each for choice, each in large.routes.items() if each.is_export}
    big = {choice: each for choice, each in exports.items() if each.size_bytes > BIG_EXPORT_BYTES}
    p95_ms = {str(choice): each.p95_ms for choice, each in pages.items()}
    p95_ms |= {route: float(np.quantile(times_ms, 0.95)) for route, times_ms in small.sign_ins_ms.items()}
    routes = {choice.route for choice in small.routes} | {name.split()[0] for name in small.changes}
    figures: dict[str, object] = {
        "routes_timed": len(routes) + len(small.sign_ins_ms),
        "changes_timed": len(small.changes),
        **worst("worst_p95_ms", p95_ms),
        **worst("worst_first_request_ms", {choice: each.first_ms for choice, each in pages.items()}),
        **worst("worst_change_ms", {name: each.total_ms for name, each in small.changes.items()}),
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
        growth = {str(choice): many.median_ms / few.median_ms for choice, (few, many) in pairs.items()}
        for route, times_ms in small.sign_ins_ms.items():
            growth[route] = float(np.median(large.sign_ins_ms[route]) / np.median(times_ms))
        change_growth = {
            name: many.total_ms / small.changes[name].total_ms
            for name, many in large.changes.items()
            if name in small.changes
        }
        figures |= worst("worst_change_growth_at_10x", change_growth)
        job_growth = {job: large.jobs_cpu_s[job] / cpu_s for job, cpu_s in small.jobs_cpu_s.items()}
        figures |= worst("worst_growth_at_10x", growth) | worst("worst_job_growth_at_10x", job_growth)
        figures["query_counts_differ"] = {
            str(choice): [few.queries, many.queries]
            for choice, (few, many) in pairs.items()
            if few.queries != many.queries
        }
    return figures
