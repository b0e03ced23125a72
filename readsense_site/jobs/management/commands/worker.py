import gc
import os
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from readsense_site.celery import app
from readsense_site.commands import PlainCommand
from readsense_site.jobs.feeder import Feeder
from readsense_site.jobs.registry import Queue
from readsense_site.jobs.supervisor import exit_with_supervisor


class Command(PlainCommand):
    help = "Runs one Celery worker on one queue. `serve` starts these itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queue", type=Queue, choices=list(Queue), help="dashboards, or uploads and lab work"
        )

    def handle(self, queue: Queue, **_: Any) -> None:
        if queue == Queue.LONG:
            os.nice(10)
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # Celery warns root users about pickled messages; ours are two plain values in JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        exit_with_supervisor()
        Feeder(queue)
        worker = app.Worker(
            pool_cls="solo",
            queues=[queue],
            hostname=f"{queue}-{os.getpid()}@readsense",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        gc.freeze()  # What is loaded by now stays, so the collector need not scan it
        worker.start()
