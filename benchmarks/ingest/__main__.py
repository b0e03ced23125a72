"""Samples stored per server CPU-second, acknowledgement delay and memory, with simulated students.

ReadSense runs as `readsense serve` does, with every check on and its workers analysing.
"""

import argparse
import json
import resource
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

import numpy as np
import psutil
import uvloop

from analytics.pointer import analyse_visit
from analytics.simulation.visits import Habit, simulate_visit
from analytics.visit import Block, Visit
from analytics.visit.wire import Batch, Rows, Table, encode_batch
from benchmarks.harness import ROOT, report
from benchmarks.ingest.students import BINARY, TEXT, Crowd, frame
from benchmarks.site import eventually, running_site, scratch_database

ORIGIN = "https://course.example"
SAMPLES_PER_BATCH = 60
BASELINE_STUDENTS = 200  # Within what it can take
WARM_UP_BATCHES = 2


def simulated_visit(seconds: int, blocks: int) -> tuple[list[Batch], list[Batch]]:
    """A page's geometry, and then a batch a second of unbroken movement with some scrolling."""
    page = [Block(text_hash=number, words=60) for number in range(blocks)]
    geometry = [batch for batch in simulate_visit(page, Habit.STILL, 0) if batch.duration_ms == 0]
    random, batches = np.random.default_rng(), list[Batch]()
    for second in range(seconds):
        t_ms = 1000 * second + np.arange(SAMPLES_PER_BATCH) * 1000 // SAMPLES_PER_BATCH
        path = random.integers(300, 600, 2) + random.normal(0, 6, (SAMPLES_PER_BATCH, 2)).cumsum(axis=0)
        tables: dict[Table, Rows] = {Table.MOUSE: np.column_stack([t_ms, path]).astype(int)}
        if second == 0:
            tables[Table.VIEWPORT] = np.array([[0, 1280, 720, 0, 0, 1280, 720, 100]])
        if second % 5 == 4:
            tables[Table.SCROLL] = np.array(
                [[t_ms[step], 0, 0, 60 * second + 20 * step] for step in range(15)]
            )
        batches.append(Batch(len(geometry) + second, 1000 * second, 1000, tables))
    return geometry, batches


def cpu_s(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def enrol_students(count: int) -> list[bytes]:
    """Their hellos."""
    from django.db import transaction

    from readsense_site.courses.members import create_course
    from readsense_site.courses.models import Enrolment, Role
    from readsense_site.people.models import Person
    from readsense_site.tracking.tokens import issue_token

    with transaction.atomic():
        course = create_course("Benchmark", Person.objects.create())
        course.sites.create(origin=ORIGIN)
        people = Person.objects.bulk_create(Person(is_simulated=True) for _ in range(count))
        students = [
            Enrolment(course=course, person=each, role=Role.STUDENT, shares_activity=True) for each in people
        ]
        Enrolment.objects.bulk_create(students)
    hellos = [
        {"token": issue_token(each), "visit": secrets.token_hex(16), "page": "/", "age_ms": 0}
        for each in students
    ]
    return [json.dumps(hello).encode() for hello in hellos]


async def load(
    server: psutil.Process,
    port: int,
    hellos: Sequence[bytes],
    opening: Sequence[bytes],
    frames: Sequence[bytes],
) -> dict[str, float]:
    crowd = Crowd(port, ORIGIN)
    await crowd.connect(hellos[:1])
    empty_bytes, began_cpu_s = server.memory_info().rss, cpu_s(server)
    await crowd.connect(hellos[1:])
    connect_cpu_ms = 1000 * (cpu_s(server) - began_cpu_s) / len(hellos)
    await crowd.send(opening, period_s=5)
    await crowd.send(frames[:WARM_UP_BATCHES])
    began_cpu_s = cpu_s(server)
    delays_ms = 1000 * np.array(await crowd.send(frames[WARM_UP_BATCHES:]))
    figures = {
        "samples_per_cpu_s": len(delays_ms) * SAMPLES_PER_BATCH / (cpu_s(server) - began_cpu_s),
        "ack_p50_ms": float(np.median(delays_ms)),
        "ack_p99_ms": float(np.quantile(delays_ms, 0.99)),
        "unacknowledged": len(hellos) * (len(frames) - WARM_UP_BATCHES) - len(delays_ms),
        "kb_per_socket": (server.memory_info().rss - empty_bytes) / 1000 / len(hellos),
        "connect_cpu_ms": connect_cpu_ms,
    }
    crowd.leave()
    return figures


def measure_ours(students: int, geometry: Sequence[Batch], batches: Sequence[Batch]) -> dict[str, float]:
    from readsense_site.jobs.models import Job
    from readsense_site.tracking.models import Batch as StoredBatch

    hellos = enrol_students(students)
    opening, frames = ([frame(BINARY, encode_batch(batch)) for batch in part] for part in (geometry, batches))
    with running_site() as site:
        eventually(lambda: not Job.objects.exists(), timeout_s=180)  # The workers have started
        figures = uvloop.run(
            load(site.children("web")[0], urlsplit(site.url).port or 0, hellos, opening, frames)
        )
    return figures | {"lost": students * (len(opening) + len(frames)) - StoredBatch.objects.count()}


def measure_baseline(batches: Sequence[Batch]) -> dict[str, float]:
    def as_json(batch: Batch) -> bytes:
        samples = [{"t": t, "x": x, "y": y} for t, x, y in batch.tables[Table.MOUSE].tolist()]
        return frame(TEXT, json.dumps({"seq": batch.seq, "samples": samples}).encode())

    hellos = [json.dumps({"visit": secrets.token_hex(16)}).encode() for _ in range(BASELINE_STUDENTS)]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "benchmarks.ingest.baseline", str(listener.fileno())]
        with subprocess.Popen(command, cwd=ROOT, pass_fds=[listener.fileno()]) as server:
            try:
                port = listener.getsockname()[1]
                return uvloop.run(
                    load(psutil.Process(server.pid), port, hellos, [], [*map(as_json, batches)])
                )
            finally:
                server.terminate()


def analysis_cpu_ms() -> float:
    """Decoding and analysing ten minutes of unbroken movement on a page of 300 blocks; the median of 15."""
    stored = [encode_batch(batch) for part in simulated_visit(600, 300) for batch in part]
    times_ms = []
    for _ in range(15):
        began_s = time.process_time()
        analyse_visit(Visit.from_batches(stored))
        times_ms.append(1000 * (time.process_time() - began_s))
    return float(np.median(times_ms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=5_000)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--data", help="not used: the students are simulated")
    options = parser.parse_args()
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (options.students + 1000, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    geometry, batches = simulated_visit(options.seconds + WARM_UP_BATCHES, blocks=40)
    with scratch_database():
        ours = measure_ours(options.students, geometry, batches)
        peer = measure_baseline(batches[: WARM_UP_BATCHES + 15])
    figures = {
        "students": options.students,
        "ratio": ours["samples_per_cpu_s"] / peer["samples_per_cpu_s"],
        **ours,
        "peer_samples_per_cpu_s": peer["samples_per_cpu_s"],
        "analysis_cpu_ms": analysis_cpu_ms(),
    }
    report({name: round(value, 1) for name, value in figures.items()})


if __name__ == "__main__":
    main()
