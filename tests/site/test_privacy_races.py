"""An erasure in the middle of a job or a socket's stream, each on a connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import DatabaseError, connection
from django.utils.module_loading import import_string

from benchmarks.site import eventually
from readsense_site.courses import changes
from readsense_site.courses.models import Enrolment
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job
from readsense_site.lab.models import Recording
from readsense_site.lab.recordings import reanalyse
from readsense_site.lab.uploads import IMPORT_JOB
from readsense_site.privacy.erasure import erase
from readsense_site.results.models import PageSummary, StudentSummary
from readsense_site.teaching.models import Outline
from readsense_site.tracking.models import Batch, Visit
from readsense_site.tracking.tokens import issue_token
from tests.lab_world import add_mapped, codes, new_study, stored_files
from tests.profile_world import link
from tests.site.classroom import join
from tests.site.test_socket import ask, hello, open_socket
from tests.world import agree, batch, publish_reading, read, run_jobs


def on_own_connection(action):
    try:
        return action()
    finally:
        connection.close()


def erase_during(monkeypatch, slow_step, kind, key, person_id):
    """The job has read its inputs when the erasure commits, and then goes on to store its result."""
    real = import_string(slow_step)

    def interrupted(*arguments):
        result = real(*arguments)
        with ThreadPoolExecutor() as pool:
            pool.submit(on_own_connection, lambda: erase(person_id)).result()
        return result

    with monkeypatch.context() as patch, suppress(DatabaseError):
        patch.setattr(slow_step, interrupted)
        registry.KINDS[kind].work(key)


def test_a_course_job_in_flight_stores_nothing_that_counts_them(transactional_db, world, monkeypatch):
    page = publish_reading(world.course)
    read(world.classmate_enrolment, page)
    steps = {
        changes.UPDATE_PAGE: ("readsense_site.results.classes.summarise_page", page.pk),
        changes.UPDATE_COURSE: ("readsense_site.results.classes.summarise_course", world.course.pk),
        changes.UPDATE_OUTCOMES: ("readsense_site.teaching.tasks.outline", page.pk),
        changes.UPDATE_STUDENT: ("readsense_site.results.students.summarise_course", None),
    }
    for number, (kind, (step, key)) in enumerate(steps.items()):
        read(student := join(world.course, f"leaver{number}"), page)
        run_jobs()
        erase_during(monkeypatch, step, kind, key or student.pk, student.person_id)
        assert not Enrolment.objects.filter(pk=student.pk).exists()
        assert (
            PageSummary.objects.count(),
            world.course.summaries.count(),
            Outline.objects.get().slowness,
        ) == (0, 0, {})
        run_jobs()
        assert [rows.get().readers for rows in (page.summaries, world.course.summaries, Outline.objects)] == [
            1,
            1,
            1,
        ]
        assert StudentSummary.objects.get().enrolment == world.classmate_enrolment


@pytest.mark.parametrize("is_import", [True, False], ids=["import", "analysis"])
def test_a_lab_job_in_flight_stores_no_row_and_no_file(
    transactional_db, world, monkeypatch, settings, tmp_path, is_import
):
    settings.MEDIA_ROOT = tmp_path
    add_mapped(study := new_study(world), "ann", "bob")
    link(ann := study.participants.get(code="ann"), world.enrolment)
    if is_import:
        job = ("readsense_site.lab.importing._source_digest", IMPORT_JOB, study.uploads.get().pk)
    else:
        reanalyse(study, ann.recordings.all())
        job = ("readsense_site.lab.gaze.analysis._result", "lab.analyse_gaze", ann.recordings.get().pk)
    erase_during(monkeypatch, *job, world.student.person_id)
    run_jobs()
    bob = Recording.objects.get()
    assert (codes(study), set(map(str, stored_files(study.pk)))) == (
        ["bob"],
        {bob.file.path, bob.gaze.file.path},
    )


def test_sockets_that_stream_through_an_erasure_are_refused_and_a_classmate_loses_nothing(site, world):
    leavers = [agree(join(world.course, f"leaver{number}")) for number in range(4)]
    stayer, done = agree(world.classmate_enrolment), []

    def stream(token, goes_on):
        with open_socket(site) as socket:
            ask(socket, hello(token))
            for seq in range(20_000):
                while (reply := ask(socket, batch(seq))).get("refused") == "unavailable":
                    pass  # As the snippet does
                if "ack" not in reply or not goes_on():
                    break
            return reply

    with ThreadPoolExecutor(5) as pool:
        try:
            streams = [pool.submit(stream, issue_token(each), lambda: len(done) < 2) for each in leavers]
            stays = pool.submit(stream, issue_token(stayer), lambda: not done)
            eventually(lambda: StudentSummary.objects.count() == 5)
            for each in leavers:
                erase(each.person_id)
            assert [each.result(30)["refused"] for each in streams] == ["consent"] * 4
        finally:
            done += [True, True]
    assert Visit.objects.get().enrolment == stayer
    assert Batch.objects.count() == stays.result()["ack"] + 1
    eventually(lambda: not outbox.pending(changes.UPDATE_STUDENT).exists())
    assert list(StudentSummary.objects.values_list("enrolment", flat=True)) == [stayer.pk]
    assert not Job.objects.filter(has_failed=True).exists()
