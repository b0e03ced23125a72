from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from benchmarks.site import eventually
from readsense_site.jobs import outbox
from readsense_site.lab.models import Recording
from readsense_site.privacy import expiry
from readsense_site.privacy.models import Access
from readsense_site.results.models import PageSummary
from readsense_site.tracking.models import Visit
from readsense_site.tracking.sessions import describe
from tests.lab_world import add_mapped, new_study
from tests.roster_world import client_of
from tests.world import publish_reading, read, run_jobs


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def aged(visit, days):
    Visit.objects.filter(pk=visit.pk).update(started_at=days_ago(days))
    return visit


def test_old_visits_go_and_summaries_are_those_of_the_rest(world, monkeypatch):
    monkeypatch.setattr(expiry, "VISITS_PER_JOB", 1)
    page, staff = publish_reading(world.course), client_of(world.instructor)
    kept = aged(read(world.enrolment, page), 364.9)
    add_mapped(study := new_study(world), "ann")
    study.uploads.update(created_at=days_ago(900))

    def results():
        paths = [
            "",
            f"pages/{page.pk}/",
            "students/",
            f"students/{world.enrolment.pk}/",
            f"pages/{page.pk}/who-read/",
        ]
        return [staff.get(f"/api/courses/{world.course.pk}/{path}").json() for path in paths]

    before = results()
    for seed, student in enumerate([world.enrolment, world.classmate_enrolment], 1):
        aged(read(student, page, seed=seed), 365.1)
    model = world.course.predictors.create(
        kind="trajectory_knn", data="trajectories", state="ready", saved=b"paths"
    )
    model.enrolments.add(world.enrolment)
    run_jobs()
    assert results() != before
    Access.objects.update(at=days_ago(366))
    outbox.enqueue(expiry.EXPIRE_JOB, [0])
    run_jobs()
    model.refresh_from_db()
    assert (Visit.objects.get(), Access.objects.count(), model.saved) == (kept, 0, None)
    assert results() == before
    assert Recording.objects.get().upload


@pytest.mark.parametrize(
    ("days", "words"), [(365, "one year"), (730, "2 years"), (90, "90 days"), (1, "one day")]
)
def test_every_notice_states_the_real_period(world, settings, days, words):
    settings.KEEP_VISITS_DAYS = days
    client = client_of(world.student)
    pages = [
        reverse("privacy:own"),
        reverse("dashboards:student", args=[world.course.pk, world.enrolment.pk]),
    ]
    for text in (" ".join(describe(world.course, None)["notice"]), *(client.get(url).text for url in pages)):
        assert f"deleted after {words}." in text


def test_a_site_that_starts_expires_visits_by_itself(transactional_db, world, request):
    page = publish_reading(world.course)
    aged(read(world.enrolment, page), 400)
    kept = read(world.classmate_enrolment, page)
    request.getfixturevalue("site")
    eventually(lambda: Visit.objects.count() == 1 and PageSummary.objects.filter(readers=1).exists())
    assert Visit.objects.get() == kept
