import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command

from readsense_site.jobs import supervisor
from readsense_site.jobs.registry import Queue
from readsense_site.operations.recomputing import deriving_jobs, stages, wait_for_jobs

POLL_S = 0.25
REPORT_EVERY_S = 15


class Command(BaseCommand):
    help = "Makes all derived results again. It runs its own workers, and a running site's workers help."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--retrain", action="store_true", help="also replace trained models, with ones from today's data"
        )

    def handle(self, retrain: bool, **_: Any) -> None:
        call_command("migrate", verbosity=0)
        started_s, self.report_at_s = time.time(), time.monotonic() + REPORT_EVERY_S
        self.workers = {queue: supervisor.start(["worker", queue], []) for queue in Queue}
        try:
            for stage in stages(retrain):
                self.stdout.write(f"{stage}...")
                wait_for_jobs(self.pause)
        finally:
            supervisor.stop(list(self.workers.values()))
        if failed := deriving_jobs().filter(has_failed=True, not_before_s__gte=started_s).count():
            raise CommandError(f"{failed:,} jobs failed. The status page, at /admin/, has their errors.")
        self.stdout.write("All derived results have been made again.")

    def pause(self) -> None:
        time.sleep(POLL_S)
        for queue, worker in self.workers.items():
            if worker.poll() is not None:
                self.workers[queue] = supervisor.start(["worker", queue], [])
        if time.monotonic() > self.report_at_s:
            self.report_at_s = time.monotonic() + REPORT_EVERY_S
            self.stdout.write(f"  {deriving_jobs().filter(has_failed=False).count():,} jobs are waiting")
