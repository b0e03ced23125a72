"""One class reads through a disturbance. Another then reads the same in peace, to compare with."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from django.db import OperationalError, connection

from benchmarks.faults.checks import checks_can_fail, compare, results_of
from benchmarks.faults.course import Class, make_class
from benchmarks.faults.readers import Delivery, Reader, deliveries
from benchmarks.site import RunningSite, eventually
from readsense_site.jobs.models import Job

PERIOD_S = 1


def is_idle() -> bool:
    with contextlib.suppress(OperationalError), contextlib.closing(connection):
        return not Job.objects.filter(has_failed=False).exists()
    return False


def run_trial(
    site: RunningSite, students: int, disturb: Callable[[list[Reader]], dict[str, Any]]
) -> dict[str, Any]:
    disturbed, calm = make_class(site.url, students), make_class(site.url, students)
    eventually(is_idle, timeout_s=300)
    stop = threading.Event()
    with ThreadPoolExecutor(students) as threads:
        reading = [
            threads.submit(reader.read, disturbed.readings(number), PERIOD_S, stop)
            for number, reader in enumerate(disturbed.crowd)
        ]
        try:
            figures = disturb(disturbed.crowd)
        finally:
            stop.set()
        stopped_s = time.monotonic()
        for each in reading:
            each.result()
    eventually(is_idle, timeout_s=300)
    settled_s = time.monotonic() - stopped_s
    repeat(disturbed, calm)
    eventually(is_idle, timeout_s=300)
    expected = results_of(calm)
    waits_s = [wait_s for each in deliveries(disturbed.crowd) for wait_s in each.waits_s.values()]
    return figures | {
        **compare(disturbed, expected),
        "checks_can_fail": checks_can_fail(disturbed, expected),
        "resent": sum(each.sent - each.made for each in deliveries(disturbed.crowd)),
        "failed_jobs": Job.objects.filter(has_failed=True).count(),
        "ack_wait_p50_s": round(float(np.median(waits_s)), 2),
        "ack_wait_max_s": round(max(waits_s), 1),
        "settled_s": round(settled_s, 1),
    }


def repeat(disturbed: Class, calm: Class) -> None:
    """Each visit in one request, made afresh rather than copied from what the first class delivered."""
    for number, (first, reader) in enumerate(zip(disturbed.crowd, calm.crowd, strict=True)):
        for earlier, reading in zip(first.deliveries, calm.readings(number), strict=False):
            reading = dataclasses.replace(reading, batches=reading.batches[: earlier.made])
            reader.deliveries.append(Delivery(reader.url, reader.token, reading))
            if reading.batches:
                replies = reader.deliveries[-1].by_http(reading.batches)
                if replies != [{"ack": seq} for seq in range(earlier.made)]:
                    raise RuntimeError(f"The undisturbed class was refused: {replies}")
