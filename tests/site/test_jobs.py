import pytest

from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job

pytestmark = pytest.mark.django_db
KIND = "test.work"


def claim():
    return outbox.claim([KIND])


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


def test_a_dead_workers_job_is_taken_over_and_its_late_finish_is_ignored():
    outbox.enqueue(KIND, [1])
    first = claim()
    Job.objects.update(lease_until_s=1)
    second = claim()
    outbox.finish(first)
    assert Job.objects.get().lease == second.lease


def test_a_failing_job_is_retried_then_set_aside_until_it_is_asked_for_again(monkeypatch):
    tried, given_up = [], []
    kind = registry.Kind(lambda key: tried.append(key) or 1 / 0, registry.Queue.LIVE, given_up.append)
    monkeypatch.setitem(registry.KINDS, KIND, kind)
    outbox.enqueue(KIND, [7])
    while Job.objects.update(not_before_s=0) and (job := claim()):
        registry.run(job.pk, job.lease)
    assert (tried, given_up) == ([7] * outbox.MAX_ATTEMPTS, [7])
    assert "ZeroDivisionError" in Job.objects.get(has_failed=True).error
    outbox.enqueue(KIND, [7])
    assert claim().key == 7
