import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from readsense_site.courses.forms import SiteForm
from readsense_site.courses.models import Course, Page
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import User
from readsense_site.tracking.models import Batch
from tests.world import publish_reading, read, run_jobs

SIGN_UP = {"name": "New Comer", "email": "new@example.org", "password1": "long and unusual"}


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("Moodle.Example.EDU", "https://moodle.example.edu"),
        (" https://example.edu:443/course/view.php?id=3 ", "https://example.edu"),
        ("http://localhost:8080/", "http://localhost:8080"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("http://[::1]:81", "http://[::1]:81"),
        ("ftp://example.edu", None),
        ("https://example.edu:99999", None),
        ("*", None),
    ],
)
def test_a_site_is_spelled_as_browsers_spell_it(typed, origin):
    form = SiteForm({"origin": typed})
    assert (form.cleaned_data["origin"] if form.is_valid() else None) == origin


@pytest.mark.parametrize("path", ["@evil.example/", ".evil.example", "//evil.example"])
def test_a_path_from_a_browser_cannot_point_a_link_at_another_host(path):
    assert Page(origin="https://course.example", path=path).link.startswith("https://course.example/")


def test_signing_up_needs_a_link_and_gives_no_role(client, world):
    client.post(reverse("account_signup"), SIGN_UP)
    assert not User.objects.filter(email=SIGN_UP["email"]).exists()
    link = reverse("courses:join", args=[world.course.join_code])
    client.get(link)
    client.post(reverse("account_signup"), SIGN_UP)
    client.post(link)
    user = User.objects.get(email=SIGN_UP["email"])
    assert (str(user), user.is_instructor, user.is_researcher) == ("New Comer", False, False)
    assert [(each.course, each.role, each.shares_activity) for each in user.person.enrolments.all()] == [
        (world.course, "student", None)
    ]


def test_the_join_link_does_not_demote_staff(client, world):
    client.force_login(world.instructor)
    client.post(reverse("courses:join", args=[world.course.join_code]))
    assert world.instructor.person.enrolments.get().is_staff


def test_an_invitation_works_once_and_expires(client, world):
    def accept(user, invitation):
        client.force_login(user)
        client.post(reverse("courses:join_staff", args=[invitation.code]))
        return world.course.enrolments.filter(person=user.person, role="staff").exists()

    invitation = world.course.invitations.create()
    assert accept(world.other_instructor, invitation)
    assert not accept(world.stranger, invitation)
    assert not accept(
        world.stranger, world.course.invitations.create(expires_at=timezone.now() - timedelta(1))
    )


def test_removing_a_student_deletes_their_data_and_their_part_in_class_results(client, world):
    page = publish_reading(world.course)
    read(world.enrolment, page)
    run_jobs()
    client.force_login(world.instructor)
    client.post(reverse("courses:remove_member", args=[world.course.pk, world.enrolment.pk]))
    run_jobs()
    assert (Batch.objects.count(), page.summaries.get().readers) == (0, 0)


def test_a_course_is_deleted_only_with_its_title_typed(client, world):
    read(world.enrolment, publish_reading(world.course))
    run_jobs()
    client.force_login(world.instructor)
    url = reverse("courses:delete", args=[world.course.pk])
    client.post(url, {"title": "Stats"})
    assert Course.objects.count() == 2
    client.post(url, {"title": "Statistics"})
    run_jobs()
    assert (list(Course.objects.all()), Batch.objects.count()) == ([world.other_course], 0)


def test_a_sign_in_link_dies_when_the_password_changes(client, world):
    link = sign_in_link(world.student)
    assert client.get(link)["Location"] == "/"
    world.student.set_password("another password")
    world.student.save()
    assert client.get(link)["Location"] == reverse("account_login")


def test_a_new_role_goes_to_whoever_gets_the_link_not_to_whoever_took_the_address(client, world):
    world.stranger.set_password("chosen by a squatter")
    world.stranger.save()
    client.force_login(world.stranger)
    printed = io.StringIO()
    call_command("adduser", "Stranger@example.org", "--instructor", stdout=printed, stderr=io.StringIO())
    assert client.get(reverse("courses:new")).status_code == 302
    client.get(printed.getvalue().strip())
    assert client.get(reverse("courses:new")).status_code == 200


def test_an_api_token_is_shown_once_and_replaces_the_last(client, world):
    client.force_login(world.instructor)
    old, new = (client.post(reverse("people:account")).context["token"] for _ in range(2))
    assert new not in client.get(reverse("people:account")).text
    client.logout()
    assert client.get("/api/courses/", headers={"authorization": f"Bearer {old}"}).status_code == 401
    courses = client.get("/api/courses/", headers={"authorization": f"Bearer {new}"}).json()
    assert [(course["title"], course["role"]) for course in courses] == [("Statistics", "staff")]
