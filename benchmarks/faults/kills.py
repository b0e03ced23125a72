"""Rounds of kill -9: one process of each kind, each at a random moment, once batches are flowing again."""

import contextlib
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.faults.readers import Reader, await_acknowledgements
from benchmarks.services import Service, answers
from benchmarks.site import RunningSite, eventually

ROUND_S = 1.5


def kill_everything(
    site: RunningSite,
    crowd: list[Reader],
    second_worker: Service,
    database: Service,
    broker: Service,
    kills: int,
) -> dict[str, Any]:
    def at_work(processes: list[psutil.Process]) -> list[psutil.Process]:
        """Those that have reached the database. Killing one that is still starting would show nothing."""
        port, working = urlsplit(database.url).port, []
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if any(each.raddr and each.raddr.port == port for each in process.net_connections("tcp4")):
                    working.append(process)
        return working

    def postgresql_victim() -> list[psutil.Process]:
        """As often the main process as one of its children, whose death makes it recover too."""
        processes = database.processes() if answers(database) else []
        return random.choice([processes[:1], processes[1:]])

    def web() -> list[psutil.Process]:
        return at_work(site.children("web"))

    def workers() -> list[psutil.Process]:
        return at_work([*site.children("worker", "live"), second_worker.popen])

    kinds: dict[str, tuple[Callable[[], list[psutil.Process]], Callable[[], bool]]] = {
        "web": (web, lambda: len(web()) == 2),
        "worker": (workers, lambda: len(workers()) == 2),
        "redis": (lambda: broker.processes()[:1], lambda: answers(broker)),
        "postgresql": (postgresql_victim, lambda: answers(database)),
    }
    recoveries_s: dict[str, list[float]] = {kind: [] for kind in kinds}

    def kill(kind: str, victim: psutil.Process) -> None:
        time.sleep(random.uniform(0, ROUND_S))
        with contextlib.suppress(psutil.NoSuchProcess):
            victim.kill()
            killed_s = time.monotonic()
            time.sleep(0.1)
            eventually(kinds[kind][1], timeout_s=120)
            recoveries_s[kind].append(time.monotonic() - killed_s)

    began_s = time.monotonic()
    with ThreadPoolExecutor(len(kinds)) as threads:
        while sum(map(len, recoveries_s.values())) < kills:
            await_acknowledgements(crowd)
            victims = [random.choice(eventually(candidates)) for candidates, _ in kinds.values()]
            list(threads.map(kill, kinds, victims))
    return {
        "kills": sum(map(len, recoveries_s.values())),
        "kills_of": {kind: len(times) for kind, times in recoveries_s.items()},
        "killing_s": round(time.monotonic() - began_s),
        "recovery_p50_s": {kind: round(statistics.median(times), 1) for kind, times in recoveries_s.items()},
        "recovery_max_s": {kind: round(max(times), 1) for kind, times in recoveries_s.items()},
    }
