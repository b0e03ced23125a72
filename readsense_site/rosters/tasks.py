from readsense_site.jobs.registry import Queue, job
from readsense_site.rosters.links import MAIL_JOB, mail_link

# A slow mail server must not hold up a live class.
job(MAIL_JOB, Queue.LONG)(mail_link)
