from readsense_site.jobs.registry import Queue, job
from readsense_site.lti import sync


def give_up(context_id: int) -> None:
    sync.finish(context_id, "ReadSense met an error of its own. The administrator can find it in the log.")


job(sync.SYNC, Queue.LONG, on_give_up=give_up)(sync.run)
