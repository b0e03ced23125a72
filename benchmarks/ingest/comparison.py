"""Samples stored per server CPU-second on SQLite, beside the peer in baseline.py.

The two take turns of a few seconds, so that a change in the machine's speed meets both alike.
"""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
import uvloop

from analytics.pointer import analyse_visit
from analytics.visit import Visit
from analytics.visit.wire import Batch, Table, encode_batch
from benchmarks.harness import ROOT
from benchmarks.ingest.course import ORIGIN, SAMPLES_PER_S, enrol_students, simulated_visit
from benchmarks.ingest.students import BINARY, TEXT, Crowd, frame
from benchmarks.site import eventually, running_site, scratch_database

BASELINE_STUDENTS = 200  # Within what it can take
WARM_UP_S = 2
TURN_S = 3


def cpu_s(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def as_binary(batch: Batch) -> bytes:
    return frame(BINARY, encode_batch(batch))


def as_json(batch: Batch) -> bytes:
    samples = [{"t": t, "x": x, "y": y} for t, x, y in batch.tables[Table.MOUSE].tolist()]
    return frame(TEXT, json.dumps({"seq": batch.seq, "samples": samples}).encode())


@contextlib.contextmanager
def running_baseline() -> Iterator[tuple[psutil.Process, int]]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "benchmarks.ingest.baseline", str(listener.fileno())]
        with subprocess.Popen(command, cwd=ROOT, pass_fds=[listener.fileno()]) as server:
            try:
                yield psutil.Process(server.pid), listener.getsockname()[1]
            finally:
                server.terminate()


async def take_turn(server: psutil.Process, crowd: Crowd, frames: Sequence[bytes]) -> tuple[int, float]:
    """The samples stored, and the CPU time that they took."""
    began_cpu_s = cpu_s(server)
    return SAMPLES_PER_S * await crowd.send(frames), cpu_s(server) - began_cpu_s


async def load(
    ours: psutil.Process, port: int, peer: psutil.Process, peer_port: int, hellos: list[bytes], seconds: int
) -> dict[str, Any]:
    geometry, batches = simulated_visit(WARM_UP_S + seconds, blocks=40)
    crowd, peer_crowd = Crowd(port, ORIGIN), Crowd(peer_port, ORIGIN)
    await crowd.connect(hellos[:1])
    empty_bytes, began_cpu_s = ours.memory_info().rss, cpu_s(ours)
    await crowd.connect(hellos[1:])
    connect_cpu_ms = 1000 * (cpu_s(ours) - began_cpu_s) / len(hellos)
    await peer_crowd.connect(
        [json.dumps({"visit": secrets.token_hex(16)}).encode() for _ in range(BASELINE_STUDENTS)]
    )
    await crowd.send([*map(as_binary, geometry)], period_s=5)
    await crowd.send([*map(as_binary, batches[:WARM_UP_S])])
    await peer_crowd.send([*map(as_json, batches[:WARM_UP_S])])
    crowd.replies.clear()
    turns = []
    for start in range(WARM_UP_S, len(batches), TURN_S):
        part = batches[start : start + TURN_S]
        our_turn = await take_turn(ours, crowd, [*map(as_binary, part)])
        turns.append([our_turn, await take_turn(peer, peer_crowd, [*map(as_json, part)])])
    samples, spent_s = np.array(turns).T
    rate, peer_rate = samples.sum(axis=1) / spent_s.sum(axis=1)
    delays_ms = 1000 * np.array(crowd.replies.ack_delays_s)
    figures = {
        "ratio": rate / peer_rate,
        "ratio_by_turn": np.divide(*(samples / spent_s)).tolist(),
        "samples_per_cpu_s": rate,
        "peer_samples_per_cpu_s": peer_rate,
        "ack_p50_ms": np.median(delays_ms),
        "ack_p99_ms": np.quantile(delays_ms, 0.99),
        "unacknowledged": len(hellos) * seconds - len(delays_ms),
        "kb_per_socket": (ours.memory_info().rss - empty_bytes) / 1000 / len(hellos),
        "connect_cpu_ms": connect_cpu_ms,
        "sent": len(hellos) * (len(geometry) + len(batches)),
    }
    crowd.leave()
    peer_crowd.leave()
    return figures


def analysis_cpu_ms() -> float:
    """Decoding and analysing ten minutes of unbroken movement on a page of 300 blocks; the median of 15."""
    stored = [encode_batch(batch) for part in simulated_visit(600, 300) for batch in part]
    times_ms = []
    for _ in range(15):
        began_s = time.process_time()
        analyse_visit(Visit.from_batches(stored))
        times_ms.append(1000 * (time.process_time() - began_s))
    return float(np.median(times_ms))


def measure(students: int, seconds: int) -> dict[str, Any]:
    os.environ.update(DATABASE_URL="", REDIS_URL="")
    with scratch_database():
        from readsense_site.jobs.models import Job
        from readsense_site.tracking.models import Batch as StoredBatch

        hellos = enrol_students(students)
        with running_site() as site, running_baseline() as peer:
            eventually(lambda: not Job.objects.exists(), timeout_s=180)  # The workers have started
            figures = uvloop.run(
                load(site.children("web")[0], urlsplit(site.url).port or 0, *peer, hellos, seconds)
            )
        lost = figures["sent"] - StoredBatch.objects.count()
    return {"students": students, **figures, "lost": lost, "analysis_cpu_ms": analysis_cpu_ms()}
