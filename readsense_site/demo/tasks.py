from readsense_site.demo import profiles
from readsense_site.jobs.registry import Queue, job

job(profiles.LINK_JOB, Queue.LIVE)(profiles.link_participants)
