"""Turns a function into a Celery task that runs jobs from the outbox."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from readsense_site.celery import app
from readsense_site.jobs import outbox
from readsense_site.jobs.models import Job

logger = logging.getLogger(__name__)

Work = Callable[[int], None]


class Queue(StrEnum):
    LIVE = "live"  # What open dashboards wait for; each job takes milliseconds
    LONG = "long"  # Lab work, on workers of lower priority


@dataclass(frozen=True)
class Kind:
    work: Work
    queue: Queue
    on_give_up: Work | None


KINDS: dict[str, Kind] = {}


def job(name: str, queue: Queue, on_give_up: Work | None = None) -> Callable[[Work], Work]:
    """Register work in an app's tasks.py. It gets the job's key, and must be safe to run twice.

    One key never runs on two workers at once. `on_give_up` is called after repeated errors or crashes.
    """

    def register(work: Work) -> Work:
        KINDS[name] = Kind(work, queue, on_give_up)
        app.task(name=name, queue=queue)(run)
        return work

    return register


def run(job_id: int, lease: str) -> None:
    job = Job.objects.filter(pk=job_id, lease=lease).first()
    if job is None:  # The message outlived its lease
        return
    kind = KINDS[job.kind]
    if job.attempts > outbox.MAX_ATTEMPTS:
        logger.error("Gave up on %s: %s", job, job.error or "its worker died each time")
        outbox.give_up(job)
        if kind.on_give_up:
            kind.on_give_up(job.key)
        return
    try:
        kind.work(job.key)
    except Exception as error:
        logger.exception("%s failed", job)
        outbox.retry_later(job, repr(error))
    else:
        outbox.finish(job)
