from readsense_site.jobs.registry import Queue, job
from readsense_site.predictions import applying, fitting
from readsense_site.predictions.training import APPLY_JOB, TRAIN_JOB

job(TRAIN_JOB, Queue.LONG, fitting.give_up)(fitting.train)
job(APPLY_JOB, Queue.LONG, applying.give_up)(applying.apply)
