"""Times every route that the URL resolver knows. One that no role gets into is reported by name."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from benchmarks.pages.calls import ROLES, Call, Caller, Reply
from benchmarks.pages.examples import NEED_A_PARTNER, ORIGIN, SIGNS_IN, VARIANTS, Examples
from benchmarks.pages.figures import Choice, Timing

EXPORT_REPEATS = 3


def all_routes(
    resolver: URLResolver | None = None, prefix: str = "", parameters: tuple[str, ...] = ()
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each route's name, with the names of its parameters."""
    for entry in (resolver or get_resolver()).url_patterns:
        names = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from all_routes(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix, names)
        else:
            yield f"{prefix}{entry.name}", names


@dataclass
class Survey:
    caller: Caller
    examples: Examples
    only: str
    routes: dict[str, tuple[str, ...]] = field(default_factory=lambda: dict(all_routes()))
    missed: dict[str, str] = field(default_factory=dict)

    def wanted(self) -> list[str]:
        return [route for route in self.routes if route not in NEED_A_PARTNER and re.search(self.only, route)]

    def calls(self, route: str, role: str) -> list[Call]:
        """With every combination of the example arguments."""
        names, query = self.routes[route], self.examples.queries.get(route, "")
        combinations = itertools.product(*map(self.examples.values_for, names))
        urls = [reverse(route, kwargs=dict(zip(names, values, strict=True))) for values in combinations]
        if body := self.examples.repeatable.get(route):
            origin = ORIGIN if route == "tracking:snapshot" else ""
            return [Call(route, role, url, "POST", json.dumps(body), origin) for url in urls]
        return [Call(route, role, url + query) for url in urls]

    def choose(self) -> Iterator[tuple[Choice, Reply]]:
        """For each route, the first role that gets in and the arguments that give the longest reply.

        A student's own pages are also timed as that student. The reply is the slowest of these first calls.
        """
        # Calls that start jobs go last, so that no page is timed beside a busy worker.
        for route in sorted(self.wanted(), key=lambda route: route in self.examples.repeatable):
            tried = self.try_roles(route, ["nobody"] if route in SIGNS_IN else ROLES)
            if any(reply.status == 405 for _, reply in tried):
                continue  # See changes.py
            variants = VARIANTS.get(route, [("student", "")] if "student_id" in self.routes[route] else [])
            for found in (tried, *(self.try_roles(route, [role], query) for role, query in variants)):
                if got_in := [(choice, reply) for choice, reply in found if reply.got_in]:
                    choice, _ = max(got_in, key=lambda each: (each[1].status < 300, each[1].size_bytes))
                    yield choice, max((reply for _, reply in got_in), key=lambda reply: reply.total_ms)
                elif found is tried:
                    self.miss(route, [reply for _, reply in tried])

    def try_roles(self, route: str, roles: Sequence[str], query: str = "") -> list[tuple[Choice, Reply]]:
        tried = []
        for role in roles:
            choices = [Choice(route, role, index, query) for index in range(len(self.calls(route, role)))]
            tried += [(choice, self.caller.send(self.call(choice))) for choice in choices]
            if any(reply.status < 300 or reply.status == 405 for _, reply in tried):
                break
        return tried

    def miss(self, route: str, replies: list[Reply]) -> None:
        statuses = {reply.status: reply.text[:150] if reply.status == 400 else "" for reply in replies}
        self.missed[route] = f"answered {statuses}" if replies else "no values for its parameters"

    def call(self, choice: Choice) -> Call:
        call = self.calls(choice.route, choice.role)[choice.combination]
        return replace(call, url=call.url + choice.query)

    def time(self, choice: Choice, first: Reply, repeats: int) -> Timing:
        repeats = min(repeats, EXPORT_REPEATS) if first.is_export else repeats
        call, began_cpu_s = self.call(choice), self.caller.cpu_s()
        replies = [self.caller.send(call) for _ in range(repeats)]
        cpu_ms = 1000 * (self.caller.cpu_s() - began_cpu_s) / repeats
        if not all(reply.got_in for reply in replies):
            self.miss(choice.route, replies)
        total_ms = [reply.total_ms for reply in replies]
        queries, content = self.repeat_here(call)
        return Timing(
            is_export=first.is_export,
            is_page=first.is_page,
            has_chart=b"data-chart=" in content,
            url=call.url,
            first_ms=first.total_ms,
            median_ms=float(np.median(total_ms)),
            p95_ms=float(np.quantile(total_ms, 0.95)),
            cpu_ms=cpu_ms,
            first_byte_ms=float(np.median([reply.first_byte_ms for reply in replies])),
            memory_mb=max(reply.memory_mb for reply in (first, *replies)),
            size_bytes=replies[-1].size_bytes,
            is_streamed=replies[-1].headers.get("Transfer-Encoding") == "chunked",
            queries=queries,
        )

    def repeat_here(self, call: Call) -> tuple[int, bytes]:
        """In this process and on the server's database, so that the queries can be counted."""
        client, origin = self.caller.clients[call.role], call.origin or self.caller.site.url
        with CaptureQueriesContext(connection) as queries:
            response = client.generic(call.method, call.url, *call.content(), headers={"origin": origin})
            content = b"".join(response)
        return len(queries), content
