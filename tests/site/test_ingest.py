import base64
import json
import random
import secrets

import numpy as np
import pytest
from django.db import OperationalError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analytics.visit.wire import MAX_BATCH_BYTES, MAX_VISIT_BYTES, Batch, Table, decode_batch, encode_batch
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Purpose
from readsense_site.jobs.models import Job
from readsense_site.tracking import ingest as ingest_module
from readsense_site.tracking import models
from readsense_site.tracking.ingest import admit, commit, ingest
from readsense_site.tracking.rates import BURST_BYTES, LEAST_COST_BYTES
from readsense_site.tracking.tokens import issue_token
from tests.world import COURSE_SITE, agree, batch, start_visit


def deliver(client, enrolment, batches, origin=COURSE_SITE, **hello):
    body = {
        "token": issue_token(enrolment),
        "visit": "a" * 32,
        "page": "/notes",
        "age_ms": 0,
        "batches": [base64.b64encode(data).decode() for data in batches],
    }
    return client.post("/t/batches", json.dumps(body | hello), "text/plain", headers={"origin": origin})


def stored():
    return [(row.seq, bytes(row.data)) for row in models.Batch.objects.order_by("visit", "seq")]


def test_a_batch_is_stored_as_it_came_and_acknowledged(client, world):
    response = deliver(client, agree(world.enrolment), [batch(0), batch(1)])
    assert response.json() == {"replies": [{"ack": 0}, {"ack": 1}]}
    assert response["Access-Control-Allow-Origin"] == "*"
    assert stored() == [(0, batch(0)), (1, batch(1))]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.lists(st.integers(0, 6), max_size=6), max_size=4))
def test_batches_in_any_order_and_resent_are_each_stored_once(world, deliveries):
    visit = start_visit(agree(world.enrolment))
    for seqs in deliveries:
        assert ingest(visit, map(batch, seqs)) == [{"ack": seq} for seq in seqs]
    sent = sorted({seq for seqs in deliveries for seq in seqs})
    assert models.Visit.objects.get(pk=visit.id).raw_batches() == [batch(seq) for seq in sent]


def test_a_resend_cannot_change_what_is_stored(client, world):
    deliver(client, agree(world.enrolment), [batch(0)])
    deliver(client, world.enrolment, [batch(0, x=999)])
    assert stored() == [(0, batch(0))]


def test_one_student_cannot_write_into_anothers_visit(client, world):
    deliver(client, agree(world.enrolment), [batch(0)])
    deliver(client, agree(world.classmate_enrolment), [batch(1)])
    assert [visit.raw_batches() for visit in world.enrolment.visits.all()] == [[batch(0)]]


@pytest.mark.parametrize(
    ("bad", "reason", "cause"),
    [
        (b"", "malformed", "empty"),
        (b"\x09" + batch(1)[1:], "malformed", "format 9"),
        (batch(1)[:-3], "malformed", "cut short"),
        (bytes(MAX_BATCH_BYTES + 1), "size", "32 KiB"),
    ],
    ids=["empty", "future", "truncated", "large"],
)
def test_a_bad_batch_is_refused_with_its_cause_and_harms_no_other(client, world, bad, reason, cause):
    first, refusal, last = deliver(client, agree(world.enrolment), [batch(0), bad, batch(2)]).json()[
        "replies"
    ]
    assert (first, refusal["refused"], last) == ({"ack": 0}, reason, {"ack": 2})
    assert cause in refusal["detail"]
    assert [seq for seq, _ in stored()] == [0, 2]


def test_random_bytes_are_never_an_error(world):
    chance = random.Random(0)
    noise = [b"\x01" + chance.randbytes(chance.randrange(60)) for _ in range(300)]
    replies = ingest(start_visit(agree(world.enrolment)), noise)
    assert {reply.get("refused", "stored") for reply in replies} <= {"malformed", "stored"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"token": "forged"}, "token"),
        ({"origin": "https://elsewhere.example"}, "origin"),
        ({"origin": "null"}, "origin"),
        ({"origin": ""}, "origin"),
        ({"visit": "short"}, "malformed"),
        ({"page": "/" * 301}, "malformed"),
        ({"age_ms": "soon"}, "malformed"),
    ],
)
def test_a_delivery_is_refused_whole(client, world, change, reason):
    assert deliver(client, agree(world.enrolment), [batch(0)], **change).json()["refused"] == reason
    assert not models.Visit.objects.exists()


def test_a_token_works_only_from_its_own_courses_sites(client, world):
    site = world.other_course.sites.create(origin="https://history.example")
    assert deliver(client, agree(world.enrolment), [batch(0)], site.origin).json()["refused"] == "origin"


def test_a_token_expires(client, world, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setattr("time.time", lambda: 1e9)
        token = issue_token(agree(world.enrolment))
    assert deliver(client, world.enrolment, [batch(0)], token=token).json()["refused"] == "token"


def test_nothing_is_stored_without_consent_or_for_staff(client, world):
    for enrolment in (world.enrolment, agree(world.classmate_enrolment, False), world.staff):
        assert deliver(client, enrolment, [batch(0)]).json()["refused"] == "consent"
    assert not world.course.pages.exists()


def test_a_withdrawal_refuses_only_that_students_part_of_a_commit(world):
    leaving, staying = (start_visit(agree(each)) for each in (world.enrolment, world.classmate_enrolment))
    admitted = [admit(leaving, batch(0)), admit(staying, batch(5))]
    agree(world.enrolment, False)
    assert [reply.get("refused") for reply in commit(admitted)] == ["consent", None]
    assert stored() == [(5, batch(5))]


@pytest.mark.parametrize(("is_offered", "has_agreed"), [(True, True), (True, False), (False, True)])
def test_gaze_is_kept_only_when_offered_and_agreed(world, is_offered, has_agreed):
    world.course.offers_gaze = is_offered
    world.course.save()
    record_choice(agree(world.enrolment), Purpose.GAZE, has_agreed)
    point = np.array([[5, 10, 20]])
    data = encode_batch(Batch(0, 0, 100, {Table.MOUSE: point, Table.GAZE: point}))
    [reply] = ingest(start_visit(world.enrolment), [data])
    is_kept = is_offered and has_agreed
    assert reply == ({"ack": 0} if is_kept else {"ack": 0, "gaze": False})
    assert set(decode_batch(stored()[0][1]).tables) == {Table.MOUSE, *[Table.GAZE] * is_kept}


def test_a_flood_is_refused_for_its_sender_alone(world):
    flood = ingest(start_visit(agree(world.enrolment)), [batch(0)] * (BURST_BYTES // LEAST_COST_BYTES + 500))
    assert (flood[0], flood[-1]["refused"]) == ({"ack": 0}, "rate")
    assert ingest(start_visit(agree(world.classmate_enrolment)), [batch(0)]) == [{"ack": 0}]


def test_a_visit_has_a_size_limit_that_outlasts_a_reconnection(client, world):
    deliver(client, agree(world.enrolment), [batch(0)])
    models.Batch.objects.update(data=secrets.token_bytes(MAX_VISIT_BYTES))
    assert deliver(client, world.enrolment, [batch(1)]).json()["replies"][0]["refused"] == "size"


@pytest.mark.django_db(transaction=True)
def test_a_failed_commit_acknowledges_and_keeps_nothing(world, monkeypatch):
    def disk_full(*_):
        raise OperationalError("database or disk is full")

    visit = start_visit(agree(world.enrolment))
    with monkeypatch.context() as broken:
        broken.setattr(ingest_module.changes, "students_changed", disk_full)
        assert ingest(visit, [batch(0)])[0]["refused"] == "unavailable"
    assert stored() == []
    assert ingest(visit, [batch(0)]) == [{"ack": 0}]


def test_many_batches_make_one_job(world):
    visit = start_visit(agree(world.enrolment))
    Job.objects.all().delete()
    for seq in range(5):
        ingest(visit, [batch(seq)])
    assert [str(job) for job in Job.objects.all()] == [f"results.update_student({world.enrolment.pk})"]
