"""Asking for work, and taking it. A lost message or a killed worker costs only time."""

import secrets
import time
from collections.abc import Collection, Iterable

from django.db import connection
from django.db.models import F, QuerySet

from readsense_site.jobs.models import Job

LEASE_S = 20
MAX_ATTEMPTS = 4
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
    """Lease the job that has been due the longest."""
    now_s = time.time()
    due = Job.objects.filter(
        kind__in=kinds, has_failed=False, not_before_s__lte=now_s, lease_until_s__lt=now_s
    )
    while job := due.order_by("not_before_s", "pk").first():
        job.lease = secrets.token_hex(16)
        taken = {"lease": job.lease, "lease_until_s": now_s + LEASE_S, "attempts": F("attempts") + 1}
        if due.filter(pk=job.pk).update(**taken):
            return job
    return None


def leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, lease=job.lease)


def renew(job: Job) -> None:
    leased(job).update(lease_until_s=time.time() + LEASE_S)


def finish(job: Job) -> None:
    deleted, _ = leased(job).filter(generation=job.generation).delete()
    if not deleted:
        leased(job).update(lease="", lease_until_s=0)


def retry_later(job: Job, error: str) -> None:
    leased(job).update(lease="", lease_until_s=0, error=error, not_before_s=time.time() + 2**job.attempts)


def give_up(job: Job) -> None:
    leased(job).filter(generation=job.generation).update(has_failed=True)
    leased(job).update(lease="", lease_until_s=0)
