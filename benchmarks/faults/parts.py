"""Each part's servers. The rest of the benchmark can be imported only once Django is set up on them."""

import contextlib
import os
import subprocess
import sys
from argparse import Namespace
from typing import Any

from benchmarks.faults.disks import small_disk
from benchmarks.services import Service, running_postgresql, running_redis
from benchmarks.site import running_site, scratch_database

Figures = dict[str, Any]


def kills(options: Namespace) -> Figures:
    with (
        running_postgresql() as database,
        running_redis() as broker,
        scratch_database(database_url=database.url, redis_url=broker.url),
        running_site("--web", "2", READSENSE_LIVE_WORKERS="2") as site,
        contextlib.closing(second_live_worker()) as worker,
    ):
        from benchmarks.faults.kills import kill_everything
        from benchmarks.faults.trial import run_trial

        return run_trial(
            site,
            options.students,
            lambda crowd: kill_everything(site, crowd, worker, database, broker, options.kills),
        )


def second_live_worker() -> Service:
    command = [sys.executable, "-m", "readsense_site", "worker", "live"]
    return Service(
        command,
        stdin=subprocess.PIPE,
        env=os.environ | {"READSENSE_SUPERVISED": "1", "READSENSE_LIVE_WORKERS": "2"},
    )


def postgresql_outages(options: Namespace) -> Figures:
    with (
        small_disk() as disk,
        running_postgresql(disk.folder, wal_segment_mb=1) as database,
        running_redis() as broker,
        scratch_database(database_url=database.url, redis_url=broker.url),
        running_site("--web", "2") as site,
    ):
        from benchmarks.faults.outages import sit_out
        from benchmarks.faults.trial import run_trial

        outages = {
            "database_down": database.down(),
            "disk_full": disk.full(database.processes),
            "redis_down": broker.down(),
        }
        figures = run_trial(site, options.students // 2, lambda crowd: sit_out(site, crowd, outages))
        return figures | {"disk": disk.kind}


def sqlite_outages(options: Namespace) -> Figures:
    os.environ.update(DATABASE_URL="", REDIS_URL="")
    with small_disk() as disk, scratch_database(disk.folder), running_site() as site:
        from django.db import connection

        from benchmarks.faults.outages import sit_out, sqlite_locked
        from benchmarks.faults.trial import run_trial

        outages = {"disk_full": disk.full(site.children), "database_locked": sqlite_locked()}
        with contextlib.closing(connection):
            figures = run_trial(site, options.students // 2, lambda crowd: sit_out(site, crowd, outages))
        return figures | {"disk": disk.kind}
