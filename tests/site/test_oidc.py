import re
import urllib.request
from urllib.error import HTTPError

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from readsense_site.people.models import Identity, User
from readsense_site.people.roles import roles_of, set_roles
from tests.oidc_provider import CLIENT_ID, SECRET, running_provider

START = "/accounts/oidc/university/login/"
ADA = {"sub": "ada-1", "email": "Ada@example.edu", "email_verified": True, "name": "Ada L"}


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running, settings):
    options = {"server_url": running.issuer, "oauth_pkce_enabled": True}
    app = {"provider_id": "university", "client_id": CLIENT_ID, "secret": SECRET, "settings": options}
    settings.SOCIALACCOUNT_PROVIDERS, settings.OIDC_NAME = {"openid_connect": {"APPS": [app]}}, "Campus ID"
    running.claims, running.token_changes = ADA, {}
    return running


class StayPut(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def callback_url(client, **form):
    url = client.post(START, form)["Refresh"].removeprefix("0; url=")
    with pytest.raises(HTTPError) as answer:
        urllib.request.build_opener(StayPut).open(url)
    return answer.value.headers["Location"]


def sign_in(client, **form):
    return client.get(callback_url(client, **form))


def test_a_first_sign_in_makes_an_account_with_no_role_and_later_ones_find_it(provider, world, client):
    provider.claims = ADA | {"is_administrator": True, "groups": ["instructor"]}
    assert sign_in(client, next="https://elsewhere.example/").url == "/"
    user = get_user(client)
    assert (user.email, str(user), roles_of(user)) == ("ada@example.edu", "Ada L", [])
    provider.claims = ADA | {"email": world.instructor.email}
    sign_in(later := Client())
    assert get_user(later) == user


@pytest.mark.parametrize("is_verified", [True, False])
def test_an_address_never_opens_an_existing_account(provider, world, client, is_verified):
    provider.claims = ADA | {"email": world.instructor.email.upper(), "email_verified": is_verified}
    assert "exists already" in sign_in(client).text
    assert get_user(client).is_anonymous


def test_a_signed_in_owner_connects_their_account(provider, world, client):
    client.force_login(world.instructor)
    assert "Connect Campus ID" in client.get(reverse("people:account")).text
    sign_in(client, connect="")
    sign_in(later := Client())
    assert get_user(later) == world.instructor
    client.force_login(world.student)
    assert "another ReadSense account" in sign_in(client, connect="").text


@pytest.mark.parametrize("is_verified", [True, False])
def test_a_role_reaches_single_sign_on_only_if_the_address_was_verified(provider, db, client, is_verified):
    provider.claims = ADA | {"email_verified": is_verified}
    sign_in(client)
    assert set_roles(get_user(client), ["instructor"]) != is_verified
    sign_in(later := Client())
    assert get_user(client).is_authenticated == get_user(later).is_authenticated == is_verified


def test_a_password_reset_takes_the_account_back_from_a_squatter(provider, world, client, mailoutbox):
    world.stranger.set_password("the squatter's own")
    world.stranger.save()
    client.force_login(world.stranger)
    sign_in(client, connect="")
    assert Identity.objects.count() == 1
    (owner := Client()).post(reverse("account_reset_password"), {"email": world.stranger.email})
    form = owner.get(re.search(r"http\S+/key/\S+", mailoutbox[0].body)[0]).url
    owner.post(form, {"password1": "the owner's own", "password2": "the owner's own"})
    assert not Identity.objects.exists()


@pytest.mark.parametrize(
    "changes", [{"aud": "another"}, {"iss": "https://other.example"}, {"exp": 1}, {"sub": "someone-else"}]
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, db, client, changes):
    provider.token_changes = changes
    assert sign_in(client).status_code == 401
    assert not User.objects.exists()


def test_other_failures_get_a_plain_page(provider, db, client, settings):
    assert Client().get(callback_url(client)).status_code == 401  # In another browser
    provider.claims = {"sub": "no-address"}
    assert "no e-mail address" in sign_in(client).text
    provider.claims = ADA
    sign_in(Client())
    User.objects.update(is_active=False)
    sign_in(client)
    assert get_user(client).is_anonymous
    settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]["settings"]["server_url"] += "/wrong"
    assert "did not answer" in client.post(START).text


def test_a_site_without_a_provider_offers_none(db, client):
    assert START not in client.get(reverse("account_login")).text
    assert client.post(START).status_code == client.get(f"{START}callback/").status_code == 404
