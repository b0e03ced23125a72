import re

import pytest
from django.test import Client
from django.urls import reverse

from readsense_site.courses.groups import Group
from readsense_site.people.models import User
from tests.roster_world import client_of, entry_of, import_file, scores_seen
from tests.world import agree, publish_reading, read, run_jobs

CODE = "/code/"


def with_code(name, client=None, **form):
    client = client or Client()
    return client, client.post(CODE, {"code": entry_of(name).unused_code, **form})


def join(world, address):
    user = User.objects.create_user(address, "Someone")
    client = client_of(user)
    client.post(reverse("courses:join", args=[world.course.join_code]))
    return client, user.person.enrolments.get()


def test_a_code_signs_in_as_typed_until_it_is_replaced(world):
    import_file(world)
    entry, client, staff = entry_of("Ada Roe"), Client(), client_of(world.instructor)
    typed = entry.unused_code.lower().replace("-", " ")
    assert client.post(CODE, {"code": typed, "next": "/courses/?a=1"}).url == "/courses/?a=1"
    assert client.post(CODE, {"code": typed, "next": "//else.example"}).url == f"/courses/{world.course.pk}/"
    assert scores_seen(client, entry.enrolment) == [17]
    assert entry.unused_code not in staff.get(reverse("rosters:codes_csv", args=[world.course.pk])).text
    staff.post(reverse("rosters:replace_code", args=[world.course.pk, entry.pk]))
    assert client.get("/courses/").status_code == 302
    assert "code is wrong" in client.post(CODE, {"code": typed}).text


def test_guessing_codes_is_limited(world):
    import_file(world)
    assert {Client().post(CODE, {"code": ""}).status_code for _ in range(60)} == {200}
    assert with_code("Ada Roe")[1].status_code == 429


def test_whoever_holds_a_code_stays_in_its_course(world):
    import_file(world)
    client, _ = with_code("Ada Roe")
    for url in (
        reverse("courses:join", args=[world.other_course.join_code]),
        reverse("courses:join_staff", args=[world.course.invitations.create().code]),
        reverse("lab:join", args=["any"]),
        reverse("people:account"),
        reverse("account_set_password"),
        reverse("account_email"),
    ):
        assert client.post(url).status_code == 403
    assert [each.role for each in entry_of("Ada Roe").enrolment.person.enrolments.all()] == ["student"]


@pytest.mark.parametrize("joins_first", [True, False])
def test_an_account_with_a_listed_address_is_one_student_and_sees_scores_after_proof(world, joins_first):
    if not joins_first:
        import_file(world)
    client, student = join(world, "ada@uni.example")
    if joins_first:
        import_file(world)
    assert Group(world.course).students.count() == 4
    assert scores_seen(client, student) == []
    code = entry_of("Ada Roe").unused_code
    client.post(CODE, {"code": code}, follow=True)
    assert scores_seen(client, student) == [17]
    assert "code is wrong" in Client().post(CODE, {"code": code}).text


def test_a_code_never_opens_the_account_that_used_its_address(world):
    squatter, taken = join(world, "ada@uni.example")
    import_file(world)
    client, _ = with_code("Ada Roe")
    assert client.get("/courses/").status_code == 302
    client.post(reverse("rosters:finish"), {"course_only": ""})
    own = entry_of("Ada Roe").enrolment
    assert own.person != taken.person
    assert (scores_seen(client, own), scores_seen(squatter, taken)) == ([17], [])


def test_connecting_an_account_brings_the_reading_along_and_keeps_a_refusal(world):
    import_file(world)
    read(entry_of("Bo Lund").enrolment, publish_reading(world.course))
    run_jobs()
    agree(world.enrolment, False)
    client, _ = with_code("Bo Lund", client_of(world.student))
    client.post(reverse("rosters:finish"))
    run_jobs()
    student = entry_of("Bo Lund").enrolment
    assert (student, student.summary.pages, student.shares_activity) == (world.enrolment, 1, False)
    assert Group(world.course).students.count() == 3


def test_staff_pair_an_account_only_with_an_entry_that_nobody_has_used(world):
    import_file(world)
    with_code("Ada Roe")
    for name in ("Ada Roe", "Bo Lund"):
        form = {"student": world.enrolment.pk, "entry": entry_of(name).pk}
        client_of(world.instructor).post(reverse("rosters:pair", args=[world.course.pk]), form)
    assert (entry_of("Bo Lund").enrolment, entry_of("Bo Lund").awaits_proof) == (world.enrolment, True)


def test_a_listed_student_moves_to_a_new_account_with_a_password(world):
    import_file(world)
    client, finish = with_code("Ada Roe", with_account="")[0], reverse("rosters:finish")
    assert "Create an account" in client.get(finish).text
    form = {"name": "Ada", "email": "ada@home.example", "password1": "tides lag the moon", "next": finish}
    assert client.post(reverse("account_signup"), form).url == finish
    client.post(finish)
    student = entry_of("Ada Roe").enrolment
    assert (student.person.user.email, scores_seen(client, student)) == ("ada@home.example", [17])


def test_a_mailed_link_works_once_and_asking_is_limited(world, settings, tmp_path):
    settings.CAN_SEND_MAIL, settings.EMAIL_FILE_PATH = True, tmp_path
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    import_file(world)
    client, ask = Client(), reverse("rosters:ask_for_link")
    assert "Send me a link" in client.get(reverse("account_login")).text
    for address in ("Ada@uni.example", "stranger@example.org"):
        assert "Check your mail" in client.post(ask, {"address": address, "next": "/courses/"}).text
    run_jobs()
    (link,) = re.findall(r"/sign-in/link/\S+", "".join(path.read_text() for path in tmp_path.iterdir()))
    ada = entry_of("Ada Roe")
    assert "Statistics" in client.get(link).text
    assert client.post(link, {"entry": entry_of("Bo Lund").pk}).status_code == 200
    assert client.post(link, {"entry": ada.pk}).url == "/courses/"
    assert scores_seen(client, ada.enrolment) == [17]
    assert "has been used" in Client().post(link, {"entry": ada.pk}).text
    assert [client.post(ask, {"address": ada.address}).status_code for _ in range(3)] == [200, 200, 429]
    codes = client_of(world.instructor).get(reverse("rosters:codes_csv", args=[world.course.pk])).text
    assert ("Bo Lund" in codes, "Ada Roe" in codes) == (True, False)
