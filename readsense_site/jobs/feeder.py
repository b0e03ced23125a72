"""Feeds a Celery worker from the outbox, one job at a time, and keeps the running job's lease."""

import gc
import logging
import threading
import time
from typing import Any

from celery import signals
from django.db import connection

from readsense_site.celery import app
from readsense_site.jobs import outbox
from readsense_site.jobs.models import Job
from readsense_site.jobs.registry import KINDS, Queue

logger = logging.getLogger(__name__)

POLL_S = 0.1
# With a shared broker, another worker may take the message that we sent.
DELIVERY_S = 1.0
REVIVE_EVERY_S = 60


class Feeder:
    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self.running: Job | None = None
        self.quiet_until_s = self.revive_at_s = 0.0
        self.is_stopping = False
        self.lock = threading.Lock()
        signals.worker_ready.connect(self.start, weak=False)
        signals.worker_shutting_down.connect(self.stop, weak=False)
        signals.task_prerun.connect(self.task_started, weak=False)
        signals.task_postrun.connect(self.task_ended, weak=False)

    def start(self, **_: Any) -> None:
        threading.Thread(target=self.poll, daemon=True).start()

    def stop(self, **_: Any) -> None:
        """Called within a signal handler, perhaps in the middle of a job, so it leaves the rest to `poll`."""
        self.is_stopping, self.quiet_until_s = True, 0.0

    def task_started(self, args: tuple[int, str], **_: Any) -> None:
        with self.lock:
            self.running = Job(pk=args[0], lease=args[1])

    def task_ended(self, **_: Any) -> None:
        gc.collect(1)  # It seldom runs by itself, and a job's few cycles may hold large arrays
        with self.lock:
            self.running, self.quiet_until_s = None, 0.0
        self.step()  # At once, so that a backlog drains without a pause between jobs

    def poll(self) -> None:
        while True:
            time.sleep(POLL_S)
            self.step()

    def step(self) -> None:
        with self.lock:
            if time.monotonic() < self.quiet_until_s:
                return
            try:
                self.quiet_until_s = time.monotonic() + self.feed_or_renew()
            except Exception as error:
                logger.error("Cannot reach the database or the broker; trying again: %r", error)
                connection.close()
                self.quiet_until_s = time.monotonic() + DELIVERY_S

    def feed_or_renew(self) -> float:
        """Returns the seconds until there is more to do."""
        if self.running:
            if self.is_stopping:
                outbox.excuse(self.running)
            outbox.renew(self.running)
            return outbox.LEASE_S / 4
        if self.is_stopping:
            return DELIVERY_S
        kinds = {name: kind for name, kind in KINDS.items() if kind.queue == self.queue}
        if time.monotonic() > self.revive_at_s:
            # The others have told their owner, who can try again.
            outbox.revive([name for name, kind in kinds.items() if not kind.on_give_up])
            self.revive_at_s = time.monotonic() + REVIVE_EVERY_S
        job = outbox.claim(kinds)
        if job:
            app.tasks[job.kind].apply_async((job.pk, job.lease))
        return DELIVERY_S if job else 0
