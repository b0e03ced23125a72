from readsense_site.courses import changes
from readsense_site.courses.deleting import delete_remains
from readsense_site.jobs.registry import Queue, job

job(changes.DELETE_REMAINS, Queue.LONG)(delete_remains)
