"""Turns a function into a Celery task that runs jobs from the outbox."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import TypeVar

from django.db import Error, connection, transaction

from readsense_site.celery import app
from readsense_site.jobs import outbox
from readsense_site.jobs.models import Job
from readsense_site.web.outages import is_outage

logger = logging.getLogger(__name__)

RECONNECT_PAUSE_S = 0.5

Work = Callable[[int], None]
Result = TypeVar("Result")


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
    job = outlasting_outages(lambda: outbox.begin(Job(pk=job_id, lease=lease)))
    if job is None:
        return
    kind = KINDS[job.kind]
    if job.attempts > outbox.MAX_ATTEMPTS:
        logger.error("Gave up on %s: %s", job, job.error or outbox.WORKER_DIED)
        outlasting_outages(lambda: give_up(job, kind))
        return
    try:
        kind.work(job.key)
    except Exception as error:
        if is_outage(error) or has_lost_database():
            logger.warning("%s will run again after an outage: %s", job, error)
            outcome = partial(outbox.retry_after_outage, job)
        else:
            logger.exception("%s failed", job)
            outcome = partial(outbox.retry_later, job, repr(error))
    else:
        outcome = partial(outbox.finish, job)
    outlasting_outages(outcome)


def has_lost_database() -> bool:
    """A library may swallow the database's error and raise its own, as NumPy does when given a query."""
    return connection.errors_occurred and not connection.is_usable()


@transaction.atomic
def give_up(job: Job, kind: Kind) -> None:
    """In one transaction, or a kill in between would leave an upload "in progress" for ever."""
    if outbox.give_up(job) and kind.on_give_up:
        try:
            with transaction.atomic():
                kind.on_give_up(job.key)
        except Exception as error:
            if is_outage(error):
                raise
            logger.exception("Could not report that %s failed", job)


def outlasting_outages(step: Callable[[], Result]) -> Result:
    """A run whose end went unrecorded would count as a crash, so wait for the database."""
    while True:
        try:
            return step()
        except Error as error:
            if not is_outage(error):
                raise
            logger.warning("Waiting for the database: %s", error)
            connection.close()
            time.sleep(RECONNECT_PAUSE_S)
