import json
import time

import pytest
from django.urls import reverse

from readsense_site.people.api_tokens import replace_api_token
from readsense_site.tracking.refusals import parse
from tests.site.permissions import results
from tests.site.test_permissions import ROUTES
from tests.world import publish_reading

HUGE = 10**20


@pytest.mark.parametrize("text", [r"\u0000", r"\\u0000", "\0", "\\\0", "a\\"])
def test_only_a_real_nul_is_replaced_in_what_the_snippet_sends(text):
    assert parse(json.dumps(text), str) == text.replace("\0", "\ufffd")


def test_an_id_too_large_for_the_database_is_not_found(client, world):
    ids = results.arguments(world)
    client.force_login(world.instructor)
    for name in results.ALLOWED:
        for key in ROUTES[name]:
            url = reverse(name, kwargs={each: ids[each] for each in ROUTES[name]} | {key: HUGE})
            assert client.get(url).status_code == 404, url


def test_a_passage_id_too_large_for_the_database_is_a_form_error(client, world):
    url = reverse("dashboards:retag", args=[world.course.pk, publish_reading(world.course).pk])
    client.force_login(world.instructor)
    assert list(client.post(url, {"blocks": [HUGE]}).context["form"].errors) == ["blocks"]


def test_nul_in_an_address_is_refused_before_postgresql_sees_it(client, world):
    client.force_login(world.student)
    assert client.get("/t/sign-in", {"course": "a\0"}).status_code == 400


def test_an_account_cannot_take_another_address(client, world):
    client.force_login(world.student)
    for action in ("action_add", "action_primary"):
        for address in (world.instructor.email, "dean@example.org"):
            client.post(reverse("account_email"), {action: "", "email": address})
    world.student.refresh_from_db()
    assert world.student.email == "student@example.org"
    assert [each.email for each in world.student.emailaddress_set.all()] == ["student@example.org"]


def test_wrong_api_tokens_are_told_to_wait_and_a_right_one_still_works(client, world, monkeypatch):
    def status(token):
        return client.get(reverse("api:courses"), headers={"Authorization": f"Bearer {token}"}).status_code

    token, now_s = replace_api_token(world.instructor), time.time()
    monkeypatch.setattr("time.time", lambda: now_s)
    assert [status("wrong") for _ in range(61)] == [401] * 60 + [429]
    assert status(token) == 200
    now_s += 60
    assert status("wrong") == 401
