import os
from typing import Any

from celery import signals

from readsense_site.courses import changes
from readsense_site.jobs.registry import Queue, job
from readsense_site.operations import accounts, heartbeats
from readsense_site.people.accounts import LINK_MAIL_JOB

job(LINK_MAIL_JOB, Queue.LONG)(accounts.mail_link)
signals.worker_ready.connect(heartbeats.start)
signals.worker_shutdown.connect(heartbeats.stop)


@signals.worker_ready.connect
def resume_without_serve(**_: Any) -> None:
    """Where `serve` does not run, as in containers, an upgrade must still redo an older method's results."""
    if not os.environ.get("READSENSE_SUPERVISED"):
        changes.resume()
