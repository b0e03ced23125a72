from typing import Any

from celery.signals import worker_ready

from readsense_site.jobs import outbox
from readsense_site.jobs.chores import repeat
from readsense_site.jobs.registry import Queue, job
from readsense_site.privacy import expiry, notices

EXPIRE_EVERY_S = 3600

job(expiry.EXPIRE_JOB, Queue.LONG)(expiry.expire)
job(notices.MAIL_JOB, Queue.LONG)(notices.mail_researchers)


@worker_ready.connect
def start_asking_for_expiry(**_: Any) -> None:
    """Asking anew also outlives a job that was set aside."""
    repeat(lambda: outbox.enqueue(expiry.EXPIRE_JOB, [0]), EXPIRE_EVERY_S)
