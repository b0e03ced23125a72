import json
import time

import jwt
import pytest

from readsense_site.courses.models import Role
from readsense_site.people.models import Person
from readsense_site.tracking import sessions
from readsense_site.tracking.tokens import issue_token, token_holder
from tests.world import COURSE_SITE


@pytest.fixture
def call(client, world):
    def post(path, origin=COURSE_SITE, **body):
        text = json.dumps({"course": world.course.key, **body})
        return client.post(f"/t/{path}", text, "text/plain", headers={"origin": origin}).json()

    return post


def host_token(course, algorithm="HS256", **claims):
    claims = {"sub": "s17", "name": "Ada", "exp": time.time() + 600} | claims
    secret = None if algorithm == "none" else course.signing_secret
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, secret, algorithm)


def test_a_visitor_is_told_who_sees_what_and_nothing_is_made_for_them(call, world):
    people = Person.objects.count()
    session = call("session")
    assert (session["token"], session["activity"]) == (None, None)
    assert "The staff of Statistics can see, under your name" in " ".join(session["notice"])
    assert Person.objects.count() == people


def test_an_unknown_course_or_site_is_refused(call):
    assert call("session", course="nope")["refused"] == "course"
    assert call("session", origin="https://elsewhere.example")["refused"] == "origin"


def test_a_token_from_another_course_names_nobody(call, world):
    assert call("session", token=issue_token(world.other_course.enrolments.get()))["role"] is None


def test_choices_are_logged_and_gaze_ends_with_activity(call, world):
    world.course.offers_gaze = True
    world.course.save()
    token = issue_token(world.enrolment)
    assert call("consent", token=token, activity=True, gaze=True)["gaze"] is True
    call("consent", token=token, activity=True)
    session = call("consent", token=token, activity=False)
    assert (session["activity"], session["gaze"]) == (False, False)
    log = [(entry.purpose, entry.granted) for entry in world.enrolment.consents.all()]
    assert log == [("activity", True), ("gaze", True), ("activity", False), ("gaze", False)]


def test_gaze_cannot_be_agreed_to_where_it_is_not_offered(call, world):
    assert call("consent", token=issue_token(world.enrolment), activity=True, gaze=True)["gaze"] is None


def test_staff_cannot_be_recorded(call, world):
    assert call("consent", token=issue_token(world.staff), activity=True)["activity"] is None


def test_anonymous_readers_need_the_courses_leave_and_are_limited(call, world, monkeypatch):
    assert call("consent", activity=True)["refused"] == "token"
    world.course.allows_anonymous = True
    world.course.save()
    monkeypatch.setattr(sessions, "NEW_ANONYMOUS_READERS_PER_HOUR", 1)
    assert call("consent", activity=False)["token"] is None
    assert token_holder(call("consent", activity=True)["token"]).role == Role.ANONYMOUS
    assert call("consent", activity=True)["refused"] == "rate"


def test_a_host_site_names_a_student_by_id_and_never_by_name(call, world):
    def reader(**claims):
        return token_holder(call("session", host_token=host_token(world.course, **claims))["token"])

    first, renamed, namesake = reader(), reader(name="Ada L."), reader(sub="s18", name="Student")
    assert (first, str(renamed), first.role, first.shares_activity) == (renamed, "Ada L.", Role.STUDENT, None)
    assert namesake not in (first, world.enrolment)


@pytest.mark.parametrize(
    "claims",
    [
        {"exp": 1},
        {"exp": None},
        {"exp": 4e9},
        {"sub": None},
        {"sub": ""},
        {"sub": 17},
        {"name": [1]},
        {"algorithm": "none"},
    ],
    ids=str,
)
def test_a_faulty_host_token_is_refused(call, world, claims):
    assert call("session", host_token=host_token(world.course, **claims))["refused"] == "token"


def test_another_courses_secret_signs_nothing(call, world):
    assert "Signature" in call("session", host_token=host_token(world.other_course))["detail"]


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"course": 1}', b"[" * 50_000])
def test_a_malformed_request_is_refused(client, db, body):
    assert client.post("/t/session", body, "text/plain").json()["refused"] == "malformed"


def test_the_pop_up_gives_a_token_only_to_a_member_and_a_listed_site(client, world):
    def pop_up(user, origin):
        client.force_login(user)
        return client.get("/t/sign-in", {"course": world.course.key, "origin": origin})

    assert token_holder(pop_up(world.student, COURSE_SITE).context["token"]) == world.enrolment
    assert pop_up(world.stranger, COURSE_SITE).context["token"] is None
    assert pop_up(world.student, "https://elsewhere.example").status_code == 404
