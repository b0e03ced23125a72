import io
import time

import pytest
from django.contrib.auth import get_user
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from readsense_site.courses import changes
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job
from readsense_site.lab.recordings import reanalyse
from readsense_site.operations import heartbeats
from readsense_site.operations.models import Heartbeat
from readsense_site.people.api_tokens import replace_api_token
from readsense_site.people.models import Person, User
from readsense_site.people.roles import roles_of
from readsense_site.readings import uploads
from readsense_site.rosters.models import Entry
from tests import lab_world
from tests.world import run_jobs

STATUS = "/admin/"


@pytest.fixture
def admin(world, client):
    client.force_login(world.administrator)
    return client


def page_of(user):
    return reverse("operations:person", args=[user.person_id])


def signed_in_by(link):
    (client := Client()).get(link)
    return get_user(client)


def test_the_first_administrator_comes_from_the_command_line(db, client):
    call_command("adduser", "ada@example.edu", "--administrator", stdout=(printed := io.StringIO()))
    client.get(printed.getvalue().strip())
    assert roles_of(get_user(client)) == ["administrator"]
    assert client.get(STATUS).status_code == 200


def test_the_status_page_shows_workers_and_waiting_jobs(admin, monkeypatch):
    Job.objects.all().delete()
    assert "No worker is running for the live queue" in admin.get(STATUS).text
    for queue in registry.Queue:
        monkeypatch.setattr(heartbeats, "own_name", lambda queue=queue: queue)
        heartbeats.beat(queue)
    assert admin.get(STATUS).context["problems"] == []
    outbox.enqueue(changes.UPDATE_STUDENT, [1, 2], delay_s=-300)
    outbox.enqueue(changes.UPDATE_STUDENT, [3])
    Job.objects.filter(key=3).update(lease_until_s=time.time() + 20)
    Heartbeat.objects.filter(queue="long").update(key_digest="another")
    shown = admin.get(STATUS).context
    live, long = shown["queues"]
    assert (live.workers, live.waiting, live.running, long.waiting) == (1, 2, 1, 0)
    assert live.oldest_wait_s >= 300
    assert [problem[:22] for problem in shown["problems"]] == [
        "The live queue is fall",
        "Secret key: Processes ",
    ]


def test_a_service_that_is_down_is_named(admin, settings, tmp_path):
    (tmp_path / "file").touch()
    settings.MEDIA_ROOT, settings.REDIS_URL = tmp_path / "file", f"unix://{tmp_path}/no.sock"
    down = [service.name for service in admin.get(STATUS).context["services"] if not service.is_well]
    assert down == ["Broker", "File storage"]


def test_a_retry_redoes_work_that_was_given_up(admin, world):
    lab_world.add_mapped(study := lab_world.new_study(world), "P1")
    reanalyse(study, recordings := study.participants.get().recordings.all())
    uploads.submit(world.course, ContentFile(b"Some words.", "notes.txt"))
    Job.objects.update(attempts=outbox.MAX_ATTEMPTS, error="KeyError('<b>')", not_before_s=0)
    while job := outbox.claim(registry.KINDS):
        registry.run(job.pk, job.lease)
    assert recordings.get().state == "failed"
    assert "KeyError(&#x27;&lt;b&gt;&#x27;)" in admin.get(STATUS).text
    admin.post(reverse("operations:retry", args=[Job.objects.get(kind=uploads.CONVERT).pk]))
    run_jobs()
    assert (world.course.pages.count(), recordings.get().state) == (1, "failed")
    admin.post(reverse("operations:retry_all"))
    run_jobs()
    assert (recordings.get().state, Job.objects.count()) == ("ready", 0)


def test_people_are_found_by_name_address_or_id_with_or_without_an_account(admin, world):
    Person.objects.create(name="Zoë Ito").identities.create(issuer="roster", subject="S-2600")
    for search, name in [("ito ZOE", "Zoë Ito"), ("s-26", "Zoë Ito"), ("classmate@", "Classmate")]:
        found = admin.get(reverse("operations:people"), {"search": search}).context["people"]
        assert [person.name for person in found] == [name]


def test_a_persons_page_has_the_courses_and_ids_that_tell_namesakes_apart(admin, world):
    assert "Statistics" in admin.get(page_of(world.student)).text
    Entry.objects.create(enrolment=world.enrolment, name="Student", ids={"sis": "<b>1001"})
    assert "&lt;b&gt;1001" in admin.get(page_of(world.student)).text


def test_an_invitation_gives_a_link_and_never_takes_over_an_account(admin, world):
    invitation = {"name": "Ada", "email": "Ada@Example.edu", "roles": ["instructor"]}
    user = signed_in_by(admin.post(reverse("operations:invite"), invitation).context["link"])
    assert (user.email, roles_of(user)) == ("ada@example.edu", ["instructor"])
    answer = admin.post(reverse("operations:invite"), invitation | {"email": world.student.email})
    assert (answer.url, roles_of(User.objects.get(pk=world.student.pk))) == (page_of(world.student), [])


def test_a_first_role_goes_to_whoever_gets_the_link(admin, world):
    token = replace_api_token(world.stranger)
    (squatter := Client()).force_login(world.stranger)
    link = admin.post(page_of(world.stranger), {"action": "roles", "roles": ["researcher"]}).context["link"]
    assert get_user(squatter).is_anonymous
    assert Client().get("/api/courses/", headers={"authorization": f"Bearer {token}"}).status_code == 401
    (owner := Client()).get(link)
    admin.post(page_of(world.stranger), {"action": "roles", "roles": ["instructor"]})
    assert roles_of(get_user(owner)) == ["instructor"]


def test_with_mail_the_administrator_never_holds_a_link(admin, world, settings, mailoutbox):
    settings.CAN_SEND_MAIL = True
    assert "key=" not in admin.post(page_of(world.instructor), {"action": "link"}).text
    run_jobs()
    [mail] = mailoutbox
    link = next(word for word in mail.body.split() if word.startswith("http"))
    assert (mail.to, signed_in_by(link)) == ([world.instructor.email], world.instructor)


def test_erasure_takes_a_failed_mail_whose_error_quotes_the_address(admin, world, settings):
    settings.CAN_SEND_MAIL = True
    admin.post(page_of(world.stranger), {"action": "link"})
    assert Job.objects.update(has_failed=True, error=f"Refused: {world.stranger.email}")
    admin.post(reverse("privacy:person", args=[world.stranger.person_id]), {"confirmation": "erase"})
    assert not Job.objects.filter(kind="operations.mail_link").exists()


def test_deactivating_ends_sessions_until_it_is_undone(admin, world):
    (student := Client()).force_login(world.student)
    for action, is_in in [("deactivate", False), ("activate", True)]:
        admin.post(page_of(world.student), {"action": action})
        assert get_user(student).is_authenticated == is_in


def test_administrators_cannot_shut_themselves_out(admin, world):
    for action in ("roles", "deactivate", "link"):
        admin.post(page_of(world.administrator), {"action": action})
    admin.post(page_of(world.administrator), {"action": "roles", "roles": ["administrator", "instructor"]})
    assert roles_of(get_user(admin)) == ["instructor", "administrator"]
