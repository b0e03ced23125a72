import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError, call_command

from readsense_site.commands import PlainCommand
from readsense_site.jobs.registry import Queue
from readsense_site.jobs.supervisor import Supervisor
from readsense_site.operations import heartbeats
from readsense_site.operations.backup.schema import require_site
from readsense_site.operations.recomputing import deriving_jobs, stages, wait_for_jobs

REPORT_EVERY_S = 15


class Command(PlainCommand):
    help = "Makes all derived results again, whether the site is running or not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--retrain", action="store_true", help="also replace trained models, with ones from today's data"
        )

    def handle(self, retrain: bool, **_: Any) -> None:
        require_site()
        call_command("migrate", verbosity=0)
        started_s, self.report_at_s = time.time(), time.monotonic() + REPORT_EVERY_S
        with Supervisor() as self.supervisor:
            for stage in stages(retrain):
                self.stdout.write(f"{stage}...")
                wait_for_jobs(self.pause)
            if failed := deriving_jobs().filter(has_failed=True, not_before_s__gte=started_s).count():
                raise CommandError(f"{failed:,} of the jobs failed. Admin, Status has their errors.")
            self.stdout.write("All derived results have been made again.")
            return
        raise CommandError("Stopped before the end. Nothing is lost; run it again to finish.")

    def pause(self) -> None:
        """The site's own workers come first: ours would take its mail too, perhaps without its settings."""
        for queue in Queue:
            is_ours = ["worker", queue] in self.supervisor.children.values()
            if not is_ours and not heartbeats.alive().filter(queue=queue).exists():
                self.supervisor.start(["worker", queue])
        self.supervisor.watch()
        if time.monotonic() > self.report_at_s:
            self.report_at_s = time.monotonic() + REPORT_EVERY_S
            self.stdout.write(f"  Jobs waiting: {deriving_jobs().filter(has_failed=False).count():,}")
