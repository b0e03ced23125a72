import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.db import Error, connection

from readsense_site.jobs import outbox
from readsense_site.jobs.registry import Queue, job
from readsense_site.privacy import expiry, notices

logger = logging.getLogger(__name__)

EXPIRE_EVERY_S = 3600

job(expiry.EXPIRE_JOB, Queue.LONG)(expiry.expire)
job(notices.MAIL_JOB, Queue.LONG)(notices.mail_researchers)


@worker_ready.connect
def start_asking_for_expiry(**_: Any) -> None:
    """Every worker asks, so it needs no cron and outlives a job that was set aside."""
    threading.Thread(target=ask_for_expiry, daemon=True).start()


def ask_for_expiry() -> None:
    while True:
        try:
            outbox.enqueue(expiry.EXPIRE_JOB, [0])
        except Error as error:
            logger.warning("Could not ask for expiry, and will try again: %s", error)
        connection.close()
        time.sleep(EXPIRE_EVERY_S)
