from readsense_site.demo import predictions, profiles
from readsense_site.jobs.registry import Queue, job

job(profiles.LINK_JOB, Queue.LIVE)(profiles.link_participants)
job(predictions.RECRUIT_JOB, Queue.LONG)(predictions.recruit)
job(predictions.STUDY_JOB, Queue.LONG)(predictions.train_in_study)
job(predictions.COURSE_JOB, Queue.LONG)(predictions.train_in_course)
