"""How the site is doing: its queues, and the services that it depends on."""

import secrets
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Count, Min, Q, QuerySet
from django.template.defaultfilters import filesizeformat

from analytics.errors import InputError
from readsense_site.celery import app
from readsense_site.jobs.models import Job
from readsense_site.jobs.registry import KINDS, Queue
from readsense_site.operations import heartbeats

PURPOSES = {Queue.LIVE: "Dashboards", Queue.LONG: "Uploads, lab work, models and mail"}
SLOW_WAIT_S = {Queue.LIVE: 120, Queue.LONG: 3600}
LOW_SPACE_BYTES = 2**30
PROBE_TIMEOUT_S = 2


@dataclass(frozen=True)
class QueueStatus:
    name: Queue
    purpose: str
    workers: int
    waiting: int
    running: int
    oldest_wait_s: float | None

    @property
    def problem(self) -> str:
        if not self.workers:
            return f"No worker is running for the {self.name} queue."
        is_slow = (self.oldest_wait_s or 0) > SLOW_WAIT_S[self.name]
        return f"The {self.name} queue is falling behind." if is_slow else ""


@dataclass(frozen=True)
class Service:
    name: str
    detail: str
    is_well: bool


def kinds_in(queue: Queue) -> list[str]:
    app.loader.import_default_modules()  # A web process has not yet loaded the tasks
    return [name for name, kind in KINDS.items() if kind.queue == queue]


def queue_status(queue: Queue) -> QueueStatus:
    now_s = time.time()
    is_running = Q(lease_until_s__gte=now_s)
    figures = Job.objects.filter(kind__in=kinds_in(queue), has_failed=False).aggregate(
        # Not those planned for much later, such as each course's next sync with its LMS.
        waiting=Count("pk", filter=~is_running & Q(not_before_s__lt=now_s + 1800)),
        running=Count("pk", filter=is_running),
        # A hurried job's time is 0.
        due_s=Min("not_before_s", filter=~is_running & Q(not_before_s__range=(1, now_s))),
    )
    return QueueStatus(
        queue,
        PURPOSES[queue],
        heartbeats.alive().filter(queue=queue).count(),
        figures["waiting"],
        figures["running"],
        figures["due_s"] and now_s - figures["due_s"],
    )


def failed_jobs() -> QuerySet[Job]:
    return Job.objects.filter(has_failed=True).order_by("-not_before_s", "pk")


def services() -> list[Service]:
    probes = {"Database": database, "Broker": broker, "File storage": storage, "Secret key": secret_key}
    return [_probed(name, probe) for name, probe in probes.items()]


def _probed(name: str, probe: Callable[[], str]) -> Service:
    try:
        return Service(name, probe(), is_well=True)
    except Exception as error:  # Each backend has errors of its own, and any of them is the answer
        return Service(name, str(error) or repr(error), is_well=False)


def database() -> str:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError("It is from an older version. Run “readsense migrate”.")
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def broker() -> str:
    if not settings.REDIS_URL:
        return "Built in"
    from redis import Redis  # It would slow the start of a site that has none

    timeouts = {"socket_timeout": PROBE_TIMEOUT_S, "socket_connect_timeout": PROBE_TIMEOUT_S}
    with Redis.from_url(settings.REDIS_URL, retry=None, **timeouts) as redis:
        redis.ping()
    return "Redis"


def storage() -> str:
    files = storages["default"]
    files.delete(files.save(f"probe-{secrets.token_hex(8)}", ContentFile(b"probe")))
    if not isinstance(files, FileSystemStorage):
        return type(files).__name__
    free_bytes = shutil.disk_usage(files.location).free
    if free_bytes < LOW_SPACE_BYTES:
        raise InputError(f"Only {filesizeformat(free_bytes)} is free in {files.location}.")
    return f"{files.location}, with {filesizeformat(free_bytes)} free"


def secret_key() -> str:
    if heartbeats.alive().exclude(key_digest=heartbeats.key_digest()).exists():
        raise InputError("Processes have different keys. Give all the same READSENSE_SECRET_KEY.")
    return "Generated, in the data folder" if settings.SECRET_KEY_IS_GENERATED else "From the environment"
