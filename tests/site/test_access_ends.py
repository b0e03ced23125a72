"""What was handed out stops working when its grounds end."""

import time

import jwt
import pytest
from django.conf import settings
from django.urls import reverse

from readsense_site.courses.deleting import delete_course, delete_page
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.people.models import Identity, Person
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.models import Batch
from readsense_site.tracking.refusals import Refused
from readsense_site.tracking.sessions import describe
from readsense_site.tracking.tokens import host_token_holder, issue_token, token_holder
from tests.world import agree, batch, publish_reading, run_jobs, start_visit


def named_by_host(course, subject="s1", name="Hosted Student"):
    claims = {"sub": subject, "name": name, "exp": time.time() + 60}
    return host_token_holder(course, jwt.encode(claims, course.signing_secret))


def test_a_removed_colleague_cannot_come_back_by_an_invitation_that_they_saw(client, world):
    colleague = enrol(world.course, world.other_instructor.person, Role.STAFF)
    link = reverse("courses:join_staff", args=[world.course.invitations.create().code])
    client.force_login(world.instructor)
    client.post(reverse("courses:remove_member", args=[world.course.pk, colleague.pk]))
    client.force_login(world.other_instructor)
    assert client.post(link).status_code == 404


def test_a_new_password_ends_the_snippets_sign_in(world):
    token = issue_token(world.enrolment)
    assert token_holder(token) == world.enrolment
    world.student.set_password("after the library computer")
    world.student.save()
    assert token_holder(token) is None


def test_a_new_signing_secret_ends_what_the_old_one_gave_but_keeps_anonymous_readers(client, world):
    anonymous = enrol(world.course, Person.objects.create(), Role.ANONYMOUS)
    tokens = [issue_token(named_by_host(world.course)), issue_token(anonymous)]
    client.force_login(world.instructor)
    client.post(reverse("courses:replace_secret", args=[world.course.pk]))
    assert [token_holder(token) for token in tokens] == [None, anonymous]


def test_a_host_site_cannot_rename_an_account(world):
    Identity.objects.create(issuer=f"course:{world.course.key}", subject="s1", person=world.student.person)
    assert named_by_host(world.course, name="Someone Else") == world.enrolment
    assert Person.objects.get(pk=world.student.person_id).name == "Student"


def test_names_and_ids_that_only_a_course_knew_go_with_the_student_or_the_course(client, world):
    accounts = set(Person.objects.all())
    first, second = (named_by_host(world.course, subject) for subject in ("s1", "s2"))
    client.force_login(world.instructor)
    client.post(reverse("courses:remove_member", args=[world.course.pk, first.pk]))
    assert set(Person.objects.all()) == accounts | {second.person}
    client.post(reverse("courses:delete", args=[world.course.pk]), {"title": "Statistics"})
    assert (Person.objects.filter(name="Hosted Student").count(), Identity.objects.count()) == (0, 0)
    run_jobs()
    assert (set(Person.objects.all()), Identity.objects.count()) == (accounts, 0)


def test_a_deleted_reading_is_not_brought_back_by_a_tab_that_is_still_open(world):
    page = publish_reading(world.course)
    delete_page(page)
    with pytest.raises(Refused, match="deleted"):
        start_visit(agree(world.enrolment), page.path, settings.SITE_URL)
    assert not world.course.pages.exists()


def test_a_deactivated_account_is_not_recorded_by_an_open_tab_or_through_a_host_site(world):
    Identity.objects.create(issuer=f"course:{world.course.key}", subject="s1", person=world.student.person)
    visit, other = (start_visit(agree(named_by_host(world.course, subject))) for subject in ("s1", "s2"))
    world.student.is_active = False
    world.student.save()
    assert [ingest(each, [batch(0)])[0].get("refused") for each in (visit, other)] == ["consent", None]
    with pytest.raises(Refused, match="deactivated"):
        named_by_host(world.course)


def test_an_anonymous_reader_is_recorded_only_while_the_course_takes_them(world):
    world.course.allows_anonymous = True
    world.course.save()
    reader = agree(enrol(world.course, Person.objects.create(), Role.ANONYMOUS))
    visit = start_visit(reader)
    assert ingest(visit, [batch(0)]) == [{"ack": 0}]
    world.course.allows_anonymous = False
    world.course.save()
    assert ingest(visit, [batch(1)])[0]["refused"] == "consent"
    assert describe(world.course, reader)["activity"] is False


def test_a_deleted_course_takes_no_batch_from_an_open_tab(world):
    visit, token = start_visit(agree(world.enrolment)), issue_token(world.enrolment)
    delete_course(world.course)
    assert (ingest(visit, [batch(0)])[0]["refused"], token_holder(token)) == ("consent", None)


def test_a_site_that_was_removed_sends_no_more_from_an_open_tab(world):
    reader, page = agree(world.enrolment), publish_reading(world.course)
    visits = [start_visit(reader), start_visit(reader, page.path, settings.SITE_URL)]
    world.site.delete()
    assert [ingest(each, [batch(0)])[0].get("refused") for each in visits] == ["consent", None]


def test_a_new_password_or_signing_secret_stops_the_open_tabs_that_had_the_old_one(world):
    world.course.allows_anonymous = True
    world.course.save()
    anonymous = enrol(world.course, Person.objects.create(), Role.ANONYMOUS)
    visits = [start_visit(agree(each)) for each in (world.enrolment, named_by_host(world.course), anonymous)]

    def refusals(seq):
        return [ingest(each, [batch(seq)])[0].get("refused") for each in visits]

    assert refusals(0) == [None, None, None]
    world.student.set_password("after the library computer")
    world.student.save()
    assert refusals(1) == ["token", None, None]
    world.course.signing_secret = "another"
    world.course.save()
    assert refusals(2) == ["token", "token", None]
    assert [Batch.objects.filter(visit=each.id).count() for each in visits] == [1, 2, 3]
