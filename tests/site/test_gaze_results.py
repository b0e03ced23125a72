import csv
import io
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.urls import reverse

from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit import Visit
from analytics.visit.wire import GAZE_TABLES, encode_batch
from readsense_site.courses.consent import record_choice
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.models import Purpose
from readsense_site.readings.publishing import revise
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.sessions import describe
from tests.world import agree, publish_reading, read, run_jobs, start_visit


@pytest.fixture
def page(world):
    world.course.offers_gaze = True
    world.course.save()
    return publish_reading(world.course)


def read_with_camera(enrolment, page, error_px=80):
    record_choice(agree(enrolment), Purpose.GAZE, True)
    visit = start_visit(enrolment, page.path, settings.SITE_URL)
    reading = simulate_reading([block.as_seen() for block in written_blocks(page)], Habit.CAREFUL, 0)
    replies = ingest(visit, map(encode_batch, with_webcam(reading, 0, error_px)))
    run_jobs()
    return SimpleNamespace(
        id=visit.id, replies=replies, looked_s=(reading.looks[:, 1] - reading.looks[:, 0]).sum() / 1000
    )


@pytest.fixture
def get(client, world):
    def get(route, *ids, user=None):
        client.force_login(user or world.instructor)
        response = client.get(reverse(route, args=[world.course.pk, *ids]))
        assert response.status_code == 200
        return response

    return get


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_the_class_has_gaze_per_reader_with_a_camera_and_its_quality(world, page, get):
    visit = read_with_camera(world.enrolment, page)
    read(world.classmate_enrolment, page)
    run_jobs()
    report = get("api:page", page.pk).json()
    assert (report["readers"], report["gaze"]["readers"]) == (2, 1)
    assert report["gaze"]["error_px"] == pytest.approx(80)
    assert report["gaze"]["rate_hz"] == pytest.approx(26, abs=0.5)
    gaze_s = [block["gaze_s"] for block in report["blocks"]]
    assert sum(gaze_s) == pytest.approx(visit.looked_s, rel=0.2)
    assert gaze_s[3] > 1.5 * gaze_s[1] > gaze_s[2]
    in_csv = [float(row["gaze_s"]) for row in rows_of(get("dashboards:blocks_csv", page.pk))]
    assert in_csv == pytest.approx(gaze_s, abs=1e-3)
    assert "Gaze beside pointer" in get("dashboards:page", page.pk).text


def test_a_poor_recording_is_marked_and_left_out(world, page, get):
    read_with_camera(world.enrolment, page)
    before = get("api:page", page.pk).json()
    poor = world.classmate_enrolment
    visit = read_with_camera(poor, page, error_px=300)
    after = get("api:page", page.pk).json()
    assert after["heat"]["gaze"] == before["heat"]["gaze"]
    assert after["gaze"] == before["gaze"] | {"poor_visits": 1}
    assert "gaze" not in get("api:reading", poor.pk, page.pk).json()["heat"]
    assert get("api:fixations", poor.pk, visit.id).json() == []
    assert "left out because the calibration was too rough" in get("dashboards:visit", poor.pk, visit.id).text
    assert "too poor to use" in get("dashboards:student", poor.pk).text


def test_gaze_changes_no_pointer_result_and_no_interest(world, page, get):
    read_with_camera(world.enrolment, page)
    read(world.classmate_enrolment, page)
    run_jobs()
    seen, unseen = (
        get("api:student", each.pk).json() for each in (world.enrolment, world.classmate_enrolment)
    )
    assert seen["gaze"]
    assert seen["interests"]
    for part in ("reading_s", "interests", "areas", "behaviour"):
        assert seen[part] == unseen[part]


def test_withdrawing_gaze_hides_it_from_staff_but_not_from_the_student(world, page, get):
    visit, student = read_with_camera(world.enrolment, page), world.enrolment.pk

    def shown(user):
        reading = get("api:reading", student, page.pk, user=user).json()
        replay = get("dashboards:visit", student, visit.id, user=user).context["replay"]
        return [
            reading["gaze"],
            reading["heat"].get("gaze"),
            reading["blocks"][1]["gaze_s"],
            replay["fixations"],
            replay["gaze_error_px"],
            get("api:student", student, user=user).json()["gaze"],
            get("api:visits", student, user=user).json()[0]["gaze_error_px"],
            get("api:fixations", student, visit.id, user=user).json(),
            rows_of(get("dashboards:fixations_csv", student, visit.id, user=user)),
        ]

    assert all(shown(world.instructor))
    record_choice(world.enrolment, Purpose.GAZE, False)
    assert not any(shown(world.instructor))
    assert all(shown(world.student))
    run_jobs()
    report = get("api:page", page.pk).json()
    assert (report["readers"], report["gaze"], "gaze" in report["heat"]) == (1, None, False)


def test_the_site_can_turn_the_camera_off_whatever_a_course_offers(world, page, get, settings):
    assert describe(world.course, world.enrolment)["course"]["gaze"]
    assert "offers_gaze" in get("courses:settings").text
    settings.CAMERA_ALLOWED = False
    assert not describe(world.course, world.enrolment)["course"]["gaze"]
    assert "offers_gaze" not in get("courses:settings").text
    assert read_with_camera(world.enrolment, page).replies[-1]["gaze"] is False
    stored = Visit.from_batches(world.enrolment.visits.get().raw_batches())
    assert not any(len(stored.tables[table]) for table in GAZE_TABLES)


def test_an_edited_paragraph_is_not_taken_for_one_that_earlier_readers_skipped(world, page, get):
    read_with_camera(world.enrolment, page)
    revise(
        page.reading,
        f"# Cats\n\n{'Cats purr and nap. ' * 30}\n\n## Tides\n\n{'The sun pulls the sea. ' * 60}",
    )
    read_with_camera(world.classmate_enrolment, page)
    both, own = (
        get(route, *ids, page.pk).json()
        for route, *ids in (["api:page"], ["api:reading", world.classmate_enrolment.pk])
    )
    edited = own["blocks"][-1]
    assert (both["readers"], edited["seen_share"], "sun" in edited["text"]) == (2, 1, True)
    assert both["blocks"][-1] == pytest.approx(edited)
    for layer in ("movement", "view", "gaze"):
        assert both["heat"][layer][str(edited["id"])] == pytest.approx(own["heat"][layer][str(edited["id"])])
