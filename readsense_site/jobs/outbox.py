"""Asking for work, and taking it. A lost message or a killed worker costs only time."""

import secrets
import time
from collections.abc import Collection, Iterable
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from readsense_site.jobs.models import Job

RESERVATION_S = 5
LEASE_S = 20
OUTAGE_PAUSE_S = 2
REVIVE_AFTER_S = 600
MAX_ATTEMPTS = 4
WORKER_DIED = "Its worker died each time."
ROWS_PER_STATEMENT = 5_000


def enqueue(kind: str, keys: Iterable[int], delay_s: float = 0) -> None:
    """Ask for work. Call it in the transaction that writes the data, so that both or neither exist.

    Asking again while the job waits changes nothing; asking while it runs makes it run once more.
    """
    now_s = time.time()
    ordered = sorted({int(key) for key in keys})  # One lock order for all writers
    with connection.cursor() as cursor:
        for start in range(0, len(ordered), ROWS_PER_STATEMENT):
            # Plain SQL, since this is on ingest's path and the ORM cannot increment in an upsert.
            # A job that just waits is locked but not rewritten, so it cannot start before our data is there.
            rows = ",".join(f"({key})" for key in ordered[start : start + ROWS_PER_STATEMENT])
            cursor.execute(
                f"""
                INSERT INTO jobs_job (kind, key, not_before_s)
                SELECT %s, column1, %s FROM (VALUES {rows}) AS keys WHERE true
                ON CONFLICT (kind, key) DO UPDATE SET
                    generation = jobs_job.generation + 1, attempts = 0, has_failed = false,
                    not_before_s = CASE
                        WHEN jobs_job.lease_until_s > %s OR excluded.not_before_s < jobs_job.not_before_s
                        THEN excluded.not_before_s ELSE jobs_job.not_before_s END
                WHERE jobs_job.lease != '' OR jobs_job.attempts > 0 OR jobs_job.has_failed
                    OR excluded.not_before_s < jobs_job.not_before_s
                """,
                [kind, now_s + delay_s, now_s],
            )


def pending(kind: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=kind, has_failed=False)


def retry_failed(kinds: Collection[str]) -> None:
    Job.objects.filter(kind__in=kinds, has_failed=True).update(has_failed=False, attempts=0)


def hurry(kind: str, key: int) -> None:
    """Put a waiting job first, because someone is looking at its result."""
    waiting = pending(kind).filter(key=key, attempts=0, not_before_s__gt=0)
    if waiting.exists():  # Most polls find nothing, and a read takes no lock
        waiting.update(not_before_s=0)


def claim(kinds: Collection[str]) -> Job | None:
    """Reserve the job that has been due the longest, for as long as its message may take to arrive."""
    now_s = time.time()
    due = Job.objects.filter(
        kind__in=kinds, has_failed=False, not_before_s__lte=now_s, lease_until_s__lt=now_s
    )
    while job := due.order_by("not_before_s", "pk").first():
        job.lease = secrets.token_hex(16)
        if due.filter(pk=job.pk).update(lease=job.lease, lease_until_s=now_s + RESERVATION_S):
            return job
    return None


def begin(job: Job) -> Job | None:
    """None if the message outlived its reservation. Only now is an attempt counted, so a lost one is free."""
    started = leased(job).update(lease_until_s=time.time() + LEASE_S, attempts=F("attempts") + 1)
    return leased(job).first() if started else None


def leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, lease=job.lease)


def renew(job: Job) -> None:
    leased(job).update(lease_until_s=time.time() + LEASE_S)


def excuse(job: Job) -> None:
    """Its worker has been told to stop. If it is killed before the job ends, the job was not at fault."""
    leased(job).update(attempts=0)


def release(job: Job, **changes: Any) -> None:
    """End a run that leaves the job due."""
    if not leased(job).update(lease="", lease_until_s=0, **changes):
        # We stalled past the lease, and may since have written over the newer results of whoever took over.
        enqueue(job.kind, [job.key])


def finish(job: Job) -> None:
    deleted, _ = leased(job).filter(generation=job.generation).delete()
    if not deleted:
        release(job)


def retry_later(job: Job, error: str) -> None:
    release(job, error=error, not_before_s=time.time() + 2**job.attempts)


def retry_after_outage(job: Job) -> None:
    """The job was not at fault, so it gets its attempt back."""
    release(job, attempts=Greatest(F("attempts") - 1, 0), not_before_s=time.time() + OUTAGE_PAUSE_S)


def give_up(job: Job) -> bool:
    """False if the work was asked for again meanwhile."""
    failure = {"has_failed": True, "error": job.error or WORKER_DIED, "not_before_s": time.time()}
    has_failed = leased(job).filter(generation=job.generation).update(**failure)
    leased(job).update(lease="", lease_until_s=0)
    return bool(has_failed)


def revive(kinds: Collection[str]) -> None:
    """One more attempt for jobs whose workers died: a run of kills looks just like a crash."""
    long_ago_s = time.time() - REVIVE_AFTER_S
    dead = Job.objects.filter(kind__in=kinds, has_failed=True, error=WORKER_DIED, not_before_s__lt=long_ago_s)
    dead.update(has_failed=False, attempts=MAX_ATTEMPTS - 1)
