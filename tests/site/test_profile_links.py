"""Letting a study in, and linking its participants to students."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.people.models import User
from readsense_site.profiles.models import Link
from readsense_site.profiles.sharing import links_of
from readsense_site.rosters.accounts import connect
from readsense_site.rosters.identities import issuer
from readsense_site.rosters.models import Entry
from tests.lab_world import new_study
from tests.profile_world import admit, link
from tests.roster_world import import_file


@pytest.fixture
def admission(world, client):
    study = new_study(world)
    for code in ("P01", "P02", "P03"):
        study.participants.create(code=code)
    world.classmate.person.identities.create(issuer=issuer(world.course.pk, "sis"), subject="4711")
    client.force_login(world.researcher)
    return admit(world.course, study)


def url(name, admission):
    return reverse(f"profiles:{name}", args=[admission.study_id, admission.pk])


def preview(client, admission, content):
    table = SimpleUploadedFile("links.csv", content if isinstance(content, bytes) else content.encode())
    return client.post(url("links", admission), {"file": table}, follow=True)


def problems(response):
    return [proposal.problem for proposal in response.context["proposals"]]


def linked():
    return {(each.participant.code, str(each.enrolment)) for each in Link.objects.all()}


def test_an_invitation_lets_one_of_ones_own_studies_in_once(client, world):
    study, code = new_study(world), world.course.admission_invitations.create().code
    accept = reverse("profiles:accept", args=[code])
    client.force_login(world.other_researcher)
    client.post(accept, {"study": study.pk})
    assert not study.admissions.exists()
    client.force_login(world.researcher)
    page = client.post(accept, {"study": study.pk}, follow=True)
    assert "Students of <bdi>Statistics" in page.text
    assert "Classmate" not in page.text
    assert client.post(accept, {"study": new_study(world).pk}).status_code == 404


def test_another_studys_admission_is_no_way_in(client, world, admission):
    borrowed = reverse("profiles:links", args=[new_study(world).pk, admission.pk])
    assert client.post(borrowed, {"code": "P01", "student": "student@example.org"}).status_code == 404


@pytest.mark.parametrize(
    "content",
    [
        "Participant,Email,Student ID\nP01,student@example.org,\nP02,,4711\n",
        "Links, spring\n\nstudent id;CODE;e-mail\n;p1;Student@Example.org\n;;\n004711;P02;\n".encode(
            "utf-16"
        ),
        "Subject\tName\tUsername\nP01\tClassmate\tstudent@example.org\nP02\tStudent\t4711.0\n",
    ],
)
def test_a_table_links_the_same_however_it_was_saved(client, admission, content):
    shown = preview(client, admission, content)
    assert (problems(shown), linked()) == (["", ""], set())
    client.post(url("links", admission), {"draft": shown.context["signed"]})
    assert linked() == {("P01", "Student"), ("P02", "Classmate")}


@pytest.mark.parametrize("who", ["Student", "instructor@example.org", "stranger@example.org"])
def test_a_name_staff_and_another_courses_student_match_nobody(client, world, admission, who):
    enrol(world.other_course, world.stranger.person, Role.STUDENT)
    shown = client.post(url("links", admission), {"code": "P01", "student": who})
    assert problems(shown) == ["No student of the course has this id or address."]


@pytest.mark.parametrize(
    ("rows", "causes"),
    [
        ("P09,,4711", ["No participant"]),
        ("P01,,", ["no id or address"]),
        ("P01,student@example.org,4711", ["several students"]),
        ("P01,,4711\nP02,classmate@example.org,", ["another code"] * 2),
        ("P01,,4711\nP01,student@example.org,", ["another student"] * 2),
    ],
)
def test_a_doubtful_row_is_left_out_with_its_cause(client, admission, rows, causes):
    shown = preview(client, admission, f"Participant,Email,Student ID\n{rows}")
    assert all(cause in problem for cause, problem in zip(causes, problems(shown), strict=True))
    assert shown.context["draft"].content == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [("Participant,Name\nP01,Student", "Names are never matched"), ("Code,Email\n", "0 rows"), ("", "empty")],
)
def test_a_table_that_cannot_link_says_why(client, admission, content, cause):
    assert cause in preview(client, admission, content).text


def test_only_a_preview_is_saved_and_it_replaces_no_link(client, world, admission):
    first, second, _ = admission.study.participants.all()
    client.post(url("links", admission), {"draft": f"[[{first.pk}, {world.enrolment.pk}]]"})
    assert linked() == set()
    shown = preview(client, admission, "Code,Email\nP01,student@example.org")
    link(second, world.enrolment)
    assert (
        "Left out 1"
        in client.post(url("links", admission), {"draft": shown.context["signed"]}, follow=True).text
    )
    assert linked() == {("P02", "Student")}
    assert "Unlink it first" in preview(client, admission, "Code,Email\nP01,student@example.org").text


def test_an_account_that_has_not_proved_its_roster_line_is_not_asked(world, admission):
    entry = Entry.objects.create(enrolment=world.enrolment, name="Student", awaits_proof=True)
    link(admission.study.participants.first(), world.enrolment)
    assert not links_of([world.enrolment.pk])
    Entry.objects.filter(pk=entry.pk).update(awaits_proof=False)
    assert links_of([world.enrolment.pk]).exists()
    Entry.objects.filter(pk=entry.pk).update(enrolment=world.classmate_enrolment)
    assert not links_of([world.enrolment.pk])


def test_a_course_only_account_is_asked_once_researchers_confirm_its_new_account(client, world, admission):
    import_file(world, "Name,Student ID\nNew Comer,88")
    entry = Entry.objects.get(name="New Comer")
    shown = preview(client, admission, "Code,Student ID\nP01,88")
    assert "an account of their own" in shown.text
    client.post(url("links", admission), {"draft": shown.context["signed"]})
    client.force_login(User.objects.create(person=entry.enrolment.person, email=None))
    assert "P01" not in client.get(f"/courses/{world.course.pk}/", follow=True).text
    agreeing = reverse("profiles:choose", args=[world.course.pk, Link.objects.get().pk])
    assert client.post(agreeing, {"share": "yes"}).status_code == 404
    connect(entry, world.stranger)
    client.force_login(world.stranger)
    # Staff have the code too, and could have made this account.
    page = client.get(f"/courses/{world.course.pk}/", follow=True).text
    assert ("P01" in page, "confirm that this account is yours" in page) == (False, True)
    assert client.post(agreeing, {"share": "yes"}).status_code == 404
    Link.objects.update(is_confirmed=True)
    assert "Share your lab results?" in client.get(f"/courses/{world.course.pk}/", follow=True).text
