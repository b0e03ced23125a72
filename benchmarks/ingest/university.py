"""A university's load on PostgreSQL, with two web processes. Nuisances join for the middle third."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
import uvloop
from django.db import connection

from analytics.visit.wire import encode_batch
from benchmarks.ingest import nuisances
from benchmarks.ingest.course import ORIGIN, SAMPLES_PER_S, enrol_students, simulated_visit
from benchmarks.ingest.students import BINARY, Crowd, frame
from benchmarks.services import running_postgresql, running_redis
from benchmarks.site import eventually, running_site, scratch_database

STEPS = 12
GAUGES = {
    "backlog": "SELECT count(*) FROM jobs_job",
    "overdue": "SELECT count(*) FROM jobs_job WHERE not_before_s < extract(epoch FROM now()) - 5",
    "batch_bytes": "SELECT pg_total_relation_size('tracking_batch')",
    "database_bytes": "SELECT pg_database_size(current_database())",
    "wal_bytes": "SELECT (pg_current_wal_lsn() - '0/0')::bigint",
}


def ask(query: str) -> int:
    with contextlib.closing(connection), connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


@dataclass
class Watch:
    """Readings of each kind of process, and of the database, over time."""

    processes: dict[str, Callable[[], list[psutil.Process]]]
    crowd: Crowd
    readings: list[dict[str, float]] = field(default_factory=list)

    def read(self) -> None:
        reading: dict[str, float] = {"at_s": time.monotonic(), "acks": len(self.crowd.replies.ack_delays_s)}
        for kind, find in self.processes.items():
            reading[f"{kind}_cpu_s"] = reading[f"{kind}_mb"] = 0
            for process in find():
                with contextlib.suppress(psutil.NoSuchProcess):
                    reading[f"{kind}_cpu_s"] += sum(process.cpu_times()[:4])  # With children that have ended
                    memory = process.memory_info()  # Less what is shared: each backend maps the same buffers
                    reading[f"{kind}_mb"] += (memory.rss - memory.shared) / 1e6
        self.readings.append(reading | {name: ask(query) for name, query in GAUGES.items()})

    def series(self, name: str) -> list[float]:
        return [reading[name] for reading in self.readings]

    def rise(self, name: str) -> float:
        return self.readings[-1][name] - self.readings[0][name]


async def load(
    watch: Watch, hellos: list[bytes], bad_hellos: Sequence[bytes], seconds: int, batch_s: int
) -> dict[str, Any]:
    geometry, batches = ([*map(encode_batch, part)] for part in simulated_visit(seconds, 40, batch_s))
    crowd, began_s = watch.crowd, time.monotonic()
    await crowd.connect(hellos)
    connect_s = time.monotonic() - began_s
    await crowd.send([frame(BINARY, batch) for batch in geometry], period_s=5)
    crowd.replies.clear()
    await asyncio.to_thread(watch.read)
    began_s = time.monotonic()
    sending = asyncio.create_task(crowd.send([frame(BINARY, batch) for batch in batches], batch_s))

    async def watch_third(number: int) -> None:
        for step in range(number * STEPS // 3, (number + 1) * STEPS // 3):
            await asyncio.sleep(began_s + seconds * (step + 1) / STEPS - time.monotonic())
            await asyncio.to_thread(watch.read)

    await watch_third(0)
    with contextlib.ExitStack() as stack:
        nuisance_bytes = stack.enter_context(nuisances.nuisances(crowd.port, bad_hellos, batches[0]))
        await watch_third(1)
        leaving = asyncio.create_task(asyncio.to_thread(stack.pop_all().close))
    await watch_third(2)
    await leaving
    acknowledged = await sending
    sockets = [process.num_fds() for process in watch.processes["web"]()]
    crowd.leave()
    return {
        "connect_s": connect_s,
        "open_files_per_web": sockets,
        "sent": len(hellos) * (len(geometry) + len(batches)),
        "unacknowledged": len(hellos) * len(batches) - acknowledged,
        "nuisance_mb": {name: size / 1e6 for name, size in nuisance_bytes.items()},
    }


def summarise(watch: Watch, students: int, seconds: int) -> dict[str, Any]:
    delays_ms = 1000 * np.array(watch.crowd.replies.ack_delays_s)
    thirds = np.split(delays_ms, [int(watch.readings[STEPS * part // 3]["acks"]) for part in (1, 2)])
    student_hours = students * seconds / 3600
    return {
        "samples_per_s": students * SAMPLES_PER_S,
        "ack_p50_ms": np.median(delays_ms),
        "ack_p99_ms": np.quantile(delays_ms, 0.99),
        "ack_p99_ms_with_nuisances": np.quantile(thirds[1], 0.99),
        "ack_p99_ms_without": np.quantile(np.concatenate([thirds[0], thirds[2]]), 0.99),
        "step_s": seconds / STEPS,
        "memory_mb": {kind: [*map(round, watch.series(f"{kind}_mb"))] for kind in watch.processes},
        "web_growth_mb_after_first_third": watch.series("web_mb")[-1] - watch.series("web_mb")[STEPS // 3],
        "backlog": watch.series("backlog"),
        "overdue": watch.series("overdue"),
        "cores": {kind: watch.rise(f"{kind}_cpu_s") / watch.rise("at_s") for kind in watch.processes},
        "raw_mb_per_student_hour": watch.rise("batch_bytes") / 1e6 / student_hours,
        "database_mb_per_student_hour": watch.rise("database_bytes") / 1e6 / student_hours,
        "wal_mb_per_student_hour": watch.rise("wal_bytes") / 1e6 / student_hours,
    }


def drain(watch: Watch, hurry: bool) -> dict[str, Any]:
    from readsense_site.jobs.models import Job
    from readsense_site.results.students import outdated
    from readsense_site.tracking.models import Visit

    watch.read()
    waiting = Job.objects.filter(has_failed=False)
    while waiting.exists():
        if hurry:  # Students first, or each would make its page's summary due again
            students = waiting.filter(kind="results.update_student")
            (students if students.exists() else waiting).filter(
                not_before_s__gt=time.time(), lease=""
            ).update(not_before_s=0)
        time.sleep(1)
    watch.read()
    before, after = watch.readings[-2:]
    return {
        "hurried_drain_s" if hurry else "drain_s": after["at_s"] - before["at_s"],
        "drain_cpu_s": {
            kind: after[f"{kind}_cpu_s"] - before[f"{kind}_cpu_s"] for kind in ("workers", "postgresql")
        },
        "results_kb_per_visit": ask(
            "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class "
            "WHERE relkind = 'r' AND relname ~ '^(results|teaching)_'"
        )
        / 1000
        / Visit.objects.count(),
        "failed_jobs": Job.objects.count(),
        "outdated_results": outdated(Visit.objects.all()).count(),
    }


def measure(students: int, seconds: int, batch_s: int, draining: str) -> dict[str, Any]:
    with (
        running_postgresql() as database,
        running_redis() as broker,
        scratch_database(database_url=database.url, redis_url=broker.url),
    ):
        from readsense_site.tracking.models import Batch

        hellos, bad_hellos = enrol_students(students), enrol_students(nuisances.COUNT)
        with running_site("--web", "2") as site:
            eventually(lambda: not ask(GAUGES["backlog"]), timeout_s=180)  # The workers have started
            processes = {
                "web": lambda: site.children("web"),
                "workers": lambda: site.children("worker"),
                "postgresql": database.processes,
                "redis": broker.processes,
                "load_generator": lambda: [psutil.Process()],
            }
            watch = Watch(processes, Crowd(urlsplit(site.url).port or 0, ORIGIN))
            figures = uvloop.run(load(watch, hellos, bad_hellos, seconds, batch_s))
            figures |= summarise(watch, students, seconds)
            if draining != "none":
                figures |= drain(watch, hurry=draining == "hurried")
        first_course = Batch.objects.earliest("pk").visit.page.course_id
        lost = figures["sent"] - Batch.objects.filter(visit__page__course=first_course).count()
    return {"students": students, "seconds": seconds, "batch_s": batch_s, "lost": lost, **figures}
