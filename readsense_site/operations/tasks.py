from celery import signals

from readsense_site.jobs.registry import Queue, job
from readsense_site.operations import accounts, heartbeats

job(accounts.MAIL_JOB, Queue.LONG)(accounts.mail_link)
signals.worker_ready.connect(heartbeats.start)
signals.worker_shutdown.connect(heartbeats.stop)
