import contextlib
import errno

import pytest

from readsense_site.courses import changes
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.feeder import Feeder
from readsense_site.jobs.models import Job

pytestmark = pytest.mark.django_db
KIND = "test.work"


def claim():
    return outbox.claim([KIND])


def run_all():
    """Time passes between runs. `SystemExit` stands for the worker's death, which records nothing."""
    while Job.objects.update(not_before_s=0, lease_until_s=0) and (job := claim()):
        with contextlib.suppress(SystemExit):
            registry.run(job.pk, job.lease)


@pytest.fixture
def register(monkeypatch):
    def register(work, on_give_up=None):
        monkeypatch.setitem(registry.KINDS, KIND, registry.Kind(work, registry.Queue.LIVE, on_give_up))

    return register


def raising(*errors):
    left = list(errors)

    def work(key):
        if left:
            raise left.pop(0)

    return work


def test_a_job_runs_on_one_worker_and_is_then_gone():
    outbox.enqueue(KIND, [1, 1])
    job = claim()
    assert claim() is None
    outbox.finish(job)
    assert not Job.objects.exists()


def test_work_asked_for_during_a_run_is_run_again():
    outbox.enqueue(KIND, [1])
    job = claim()
    outbox.enqueue(KIND, [1])
    assert claim() is None
    outbox.finish(job)
    assert claim().key == 1


def test_asking_again_never_postpones_a_waiting_job():
    outbox.enqueue(KIND, [1])
    outbox.enqueue(KIND, [1, 2], delay_s=100)
    assert (claim().key, claim()) == (1, None)


def test_a_watched_job_goes_first():
    outbox.enqueue(KIND, [1])
    outbox.enqueue(KIND, [2], delay_s=100)
    outbox.hurry(KIND, 2)
    assert claim().key == 2


def test_a_dead_workers_job_is_taken_over_and_runs_again_if_that_worker_had_only_stalled():
    outbox.enqueue(KIND, [1])
    first = claim()
    Job.objects.update(lease_until_s=1)
    second = claim()
    outbox.finish(first)
    assert Job.objects.get().lease == second.lease
    outbox.finish(second)
    assert claim().key == 1


def test_a_failing_job_is_retried_then_set_aside_until_it_is_asked_for_again(register):
    tried, given_up = [], []
    register(lambda key: tried.append(key) or 1 / 0, given_up.append)
    outbox.enqueue(KIND, [7])
    run_all()
    assert (tried, given_up) == ([7] * outbox.MAX_ATTEMPTS, [7])
    assert "ZeroDivisionError" in Job.objects.get(has_failed=True).error
    outbox.enqueue(KIND, [7])
    assert claim().key == 7


def test_lost_messages_and_outages_use_up_no_attempts(register):
    register(raising(*[OSError(errno.ENOSPC, "full")] * 10))
    outbox.enqueue(KIND, [1])
    for _ in range(10):
        assert claim()
        Job.objects.update(lease_until_s=0)
    run_all()
    assert not Job.objects.exists()


def test_a_job_that_kills_its_worker_is_set_aside_and_the_others_are_done(register):
    ran, given_up = [], []
    register(lambda key: ran.append(key) or (key == 1 and raising(SystemExit)(key)), given_up.append)
    outbox.enqueue(KIND, [1, 2])
    run_all()
    assert (ran, given_up) == ([1] * outbox.MAX_ATTEMPTS + [2], [1])
    assert list(Job.objects.values_list("key", "has_failed", "error")) == [(1, True, outbox.WORKER_DIED)]


def test_a_job_whose_workers_were_only_killed_is_done_in_the_end(register):
    register(raising(*[SystemExit] * outbox.MAX_ATTEMPTS))
    outbox.enqueue(KIND, [1])
    run_all()
    outbox.revive([KIND])
    run_all()
    assert not Job.objects.exists()


def test_a_kill_while_giving_up_does_not_leave_the_owner_untold(register):
    told, dies_once = [], raising(SystemExit)
    register(lambda key: 1 / 0, lambda key: dies_once(key) or told.append(key))
    outbox.enqueue(KIND, [1])
    run_all()
    assert told == [1]


def test_more_live_workers_rerun_a_large_class_sooner(settings):
    changes.students_changed(range(1000))
    settings.LIVE_WORKERS = 5
    assert changes.rerun_delay_s() == pytest.approx(10)


def test_stopping_the_site_during_a_job_never_makes_it_fail(register):
    stops = []

    def interrupted(_key):
        if len(stops) <= outbox.MAX_ATTEMPTS:
            stops.append(feeder := Feeder(registry.Queue.LIVE))
            feeder.running = Job.objects.get(kind=KIND)
            feeder.stop()
            feeder.step()
            raise SystemExit

    register(interrupted)
    outbox.enqueue(KIND, [1])
    run_all()
    assert not Job.objects.filter(kind=KIND).exists()
