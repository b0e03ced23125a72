import time

import jwt
import pytest
from django.test import Client
from django.urls import reverse

from readsense_site.courses.models import Course, Role
from readsense_site.lti import platforms
from readsense_site.lti.messages import TEST_USER, course_role
from readsense_site.lti.models import Context, Launch
from readsense_site.people.models import Identity, Person
from readsense_site.privacy.erasure import erase
from tests.lms import (
    ADA,
    CLAIM,
    INSTRUCTOR,
    LEARNER,
    TEACHER,
    VOCABULARY,
    Click,
    key_pair,
    member,
    running_lms,
)
from tests.world import publish_reading, read

MENTOR = f"{VOCABULARY}membership#Mentor"


def assert_refused(page, reason):
    assert page.status_code == 403
    assert reason in page.text
    assert "_auth_user_id" not in page.client.session


def test_a_person_is_one_account_in_all_courses_and_is_known_by_issuer_and_subject(lms, course, world):
    first = lms.open(ADA | {"email": world.instructor.email}).wsgi_request.user
    setting_up = lms.open(TEACHER, course="c-2")
    setting_up.client.post(setting_up.request["PATH_INFO"])
    again = lms.open(ADA | {"name": "Ada Berg"}, course="c-2").wsgi_request.user
    assert again == first != world.instructor
    assert [(str(each), each.role, each.shares_activity) for each in again.person.enrolments.all()] == [
        ("Ada Berg", Role.STUDENT, None)
    ] * 2
    with running_lms() as other:
        other.register()
        page = other.open(ADA | {"roles": [INSTRUCTOR]})
        assert page.client.post(page.request["PATH_INFO"], follow=True).wsgi_request.user != first
    assert not Launch.objects.filter(user=first).exists()


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"lifetime_s": -120}, "has expired"),
        ({"key": "forger"}, "not signed with one of the LMS"),
        ({"claims": {"aud": "another-tool"}}, "meant for another tool"),
        ({"claims": {"aud": ["client-1", "another-tool"], "azp": "another-tool"}}, "meant for another tool"),
        ({"claims": {"aud": ["client-1", "another-tool"], "azp": "client-1"}}, "meant for another tool"),
        ({"claims": {"azp": "another-tool"}}, "meant for another tool"),
        ({"claims": {f"{CLAIM}target_link_uri": ""}}, "target_link_uri"),
        ({"custom": {"acting_user": 7}}, "acting as another user"),
        ({"claims": {"iss": "https://other.example"}}, "another issuer"),
        ({"claims": {f"{CLAIM}deployment_id": "d-2"}}, "does not accept the deployment “d-2”"),
        ({"claims": {f"{CLAIM}version": "1.1"}}, "only LTI 1.3"),
        ({"claims": {f"{CLAIM}roles": "Learner"}}, "could not be read"),
        ({"claims": {"name": "A\0da"}}, "NUL"),
    ],
)
def test_a_bad_launch_is_refused_with_its_reason(lms, details, reason):
    page = lms.open(TEACHER, **details)
    assert_refused(page, reason)
    assert f"frame-ancestors {lms.url}" in page["Content-Security-Policy"]
    assert not Identity.objects.exists()


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("sub", "anonymous"),
        (f"{CLAIM}resource_link", "names no link"),
        (f"{CLAIM}context", "inside a course"),
    ],
)
def test_a_launch_that_lacks_a_claim_is_refused(lms, claim, reason):
    form = lms.signed_launch(Click(TEACHER), client := Client())
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    del claims[claim]
    token = jwt.encode(claims, key_pair(lms.key)[1], "RS256", jwt.get_unverified_header(form["id_token"]))
    assert_refused(client.post("/lti/launch/", form | {"id_token": token}), reason)


def test_a_launch_works_once_and_only_whole(lms, course, monkeypatch):
    client = Client()
    form, other = (lms.signed_launch(Click(ADA), client) for _ in range(2))
    header, body, _ = form["id_token"].split(".")
    forged = f"{header}.{body}.{other['id_token'].split('.')[2]}"
    assert_refused(client.post("/lti/launch/", form | {"id_token": forged}), "not signed")
    assert_refused(client.post("/lti/launch/", form | {"id_token": "nonsense"}), "not valid")
    assert_refused(client.post("/lti/launch/", form | {"state": other["state"]}), "may be a replay")
    assert_refused(client.post("/lti/launch/", form | {"state": "x"}), "did not begin at ReadSense")
    arrival = client.post("/lti/launch/", form)["Location"]
    assert client.get(arrival, follow=True).wsgi_request.user.is_from_lms
    assert_refused(Client().post("/lti/launch/", form), "already been used")
    assert "already been used" in client.get(arrival).text
    later_s = time.time() + 700
    monkeypatch.setattr(time, "time", lambda: later_s)
    assert_refused(Client().post("/lti/launch/", other), "has expired")


def test_a_launch_signs_in_only_the_browser_that_began_it(lms, course):
    form = lms.signed_launch(Click(ADA), Client())
    assert_refused(Client().post("/lti/launch/", form, follow=True), "began in another browser")


def test_the_platform_rotates_its_key(lms, course):
    lms.open(ADA)
    lms.key = "second"
    assert lms.open(ADA).status_code == 200
    assert_refused(lms.open(ADA, key="first"), "not signed")
    assert sum(request.path.endswith("certs.php") for request in lms.requests) == 3


def test_a_new_deployment_works_once_allowed_and_a_platform_can_be_switched_off(lms, course, world, client):
    elsewhere = {f"{CLAIM}deployment_id": "d-2"}
    lms.open(TEACHER, claims=elsewhere)
    client.force_login(world.administrator)
    assert "Deployment d-2 is not allowed" in client.get(reverse("lti:platforms")).text
    client.post(reverse("lti:change_platform", args=[lms.platform.pk]), {"deployment": "d-2", "allow": ""})
    assert "Make a new ReadSense course" in lms.open(TEACHER, claims=elsewhere).text

    form = lms.signed_launch(Click(ADA), Client())
    platforms.switch(lms.platform, is_on=False)
    assert_refused(Client().post("/lti/launch/", form), "switched off")
    assert_refused(Client().get(lms.login_url(Click(ADA))), "switched off")
    assert lms.teacher.get("/courses/").status_code == 302


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (["Instructor"], Role.STAFF),
        ([f"{VOCABULARY}membership/Instructor#TeachingAssistant"], Role.STAFF),
        (["Learner"], Role.STUDENT),
        ([LEARNER, f"{VOCABULARY}institution/person#Instructor"], Role.STUDENT),
        ([f"{VOCABULARY}membership/Learner#Instructor"], Role.STUDENT),
        ([MENTOR, f"{VOCABULARY}membership/Learner#NonCreditLearner"], None),
        ([f"{VOCABULARY}membership#ContentDeveloper"], None),
        ([f"{VOCABULARY}institution/person#Administrator", f"{VOCABULARY}system/person#SysAdmin"], None),
        ([LEARNER, TEST_USER], None),
        ([], None),
    ],
)
def test_only_a_role_in_the_course_counts(roles, expected):
    assert course_role(roles) == expected


def test_nothing_is_stored_about_those_who_are_turned_away(lms, course):
    people = Person.objects.count()
    assert_refused(lms.open(member("o-1", "Olive", MENTOR)), "none of these roles")
    assert_refused(lms.open(ADA | {"roles": [LEARNER, TEST_USER]}), "test student")
    assert_refused(lms.open(ADA, course="c-9"), "not set up in this course yet")
    assert_refused(lms.open(ADA, is_choosing=True), "can add a reading")
    assert Person.objects.count() == people


def test_a_role_that_changes_in_the_lms_changes_here_and_no_reading_is_lost(lms, course):
    students = reverse("dashboards:students", args=[course.pk])
    browser = lms.open(ADA).client
    ada = course.enrolments.get(role=Role.STUDENT)
    read(ada, publish_reading(course))
    assert browser.get(students).status_code == 404
    lms.open(ADA | {"roles": [INSTRUCTOR]})
    assert browser.get(students).status_code == 200
    left_open = lms.open(ADA | {"roles": [INSTRUCTOR]}, is_choosing=True)
    lms.open(ADA | {"roles": [MENTOR]})
    assert browser.get(students).status_code == 404
    assert left_open.client.get(left_open.redirect_chain[0][0]).status_code == 403
    ada.refresh_from_db()
    assert (ada.visits.count(), ada.shares_activity, ada.lms_member.has_left) == (1, None, True)


def test_an_instructor_connects_a_course_of_theirs_and_the_lms_gets_nothing_else(lms, world, client):
    client.force_login(world.instructor)
    code_page = reverse("lti:connection_code")
    assert client.post(code_page, {"course": world.other_course.pk}).context["code"] is None
    code = client.post(code_page, {"course": world.course.pk}).context["code"]
    page = lms.open(TEACHER)
    browser, address = page.client, page.request["PATH_INFO"]
    assert "That code is wrong" in browser.post(address, {"code": world.course.join_code}).text
    teacher = browser.post(address, {"code": f" {code} "}, follow=True).wsgi_request.user
    assert Context.objects.get().course == world.course
    assert teacher != world.instructor
    assert [(each.course, each.role) for each in teacher.person.enrolments.all()] == [
        (world.course, Role.STAFF)
    ]
    for route in ("account_set_password", "account_email", "people:account"):
        assert browser.post(reverse(route)).status_code == 403
    assert "lms.invalid" not in browser.get(reverse("courses:settings", args=[world.course.pk])).text

    next_term = lms.open(TEACHER, course="c-2")
    second_try = {"code": world.course.invitations.create().code}
    assert "classes stay apart" in next_term.client.post(next_term.request["PATH_INFO"], second_try).text
    browser.post(reverse("lti:disconnect", args=[world.course.pk]))
    assert_refused(lms.open(ADA), "not set up")
    assert Course.objects.count() == 2


def test_erasure_takes_the_account_and_its_open_launches(lms, course):
    person = lms.open(ADA).wsgi_request.user.person
    Client().post("/lti/launch/", lms.signed_launch(Click(ADA), Client()))
    assert Launch.objects.count() == 1
    erase(person.pk)
    assert (Launch.objects.count(), Identity.objects.count(), course.enrolments.count()) == (0, 1, 1)


def test_only_pages_for_the_lms_may_be_framed_and_only_by_it(lms, course):
    framed = Client().get(lms.login_url(Click(ADA)), headers={"Sec-Fetch-Dest": "iframe"})
    assert "Open in a new tab" in framed.text
    for page in (framed, lms.open(TEACHER, is_choosing=True)):
        assert page["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
        assert not page.cookies
    for page in (lms.open(ADA), lms.teacher.get(reverse("lti:course", args=[course.pk]))):
        assert page["Content-Security-Policy"].endswith("frame-ancestors 'none'")
