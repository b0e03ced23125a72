import json

import pytest
from django.test import Client
from django.urls import reverse

from analytics.errors import InputError
from readsense_site.lti import configuration
from readsense_site.lti.fetching import origin_of
from readsense_site.lti.models import Platform, RegistrationLink
from tests.lms import TEACHER, running_lms


@pytest.fixture
def administrator(client, world):
    client.force_login(world.administrator)
    return client


@pytest.fixture
def link(administrator, unregistered_lms):
    administrator.post(reverse("lti:platforms"), {"name": "Moodle", "origin": f"{unregistered_lms.url}/my/"})
    return reverse("lti:register", args=[RegistrationLink.objects.get().code])


def test_pasted_values_and_a_preset_are_enough_to_launch(administrator, unregistered_lms):
    lms, page = unregistered_lms, reverse("lti:add_platform")
    assert "not registered" in Client().get("/lti/login/", {"iss": lms.url, "login_hint": "1"}).text
    values = {"kind": "moodle", "name": "Moodle", "addresses": f"{lms.url}/", "client_id": " client-1 "}
    assert "needed for an LMS other than" in administrator.post(page, values | {"kind": "other"}).text
    assert "not a full address" in administrator.post(page, values | {"addresses": "a;b"}).text
    administrator.post(page, values | {"deployment_ids": "d-0, d-1"})
    assert "Make a new ReadSense course" in lms.open(TEACHER).text
    assert "already has this issuer" in administrator.post(page, values).text
    impostor = values | {"client_id": "2", "keyset_url": f"{lms.url}/other-keys"}
    assert "another key set" in administrator.post(page, impostor).text

    edit = reverse("lti:platform", args=[Platform.objects.get().pk])
    initial = administrator.get(edit).context["form"].initial
    administrator.post(edit, initial | {"issuer": "x", "addresses": "lms.example.edu b.example.edu"})
    platform = Platform.objects.get()
    assert (platform.issuer, platform.origins) == (
        lms.url,
        ["https://lms.example.edu", "https://b.example.edu"],
    )


def test_hosted_canvas_needs_only_its_address_and_client_id(administrator):
    values = {"kind": "canvas", "name": "Canvas", "addresses": "canvas.example.edu", "client_id": "1"}
    administrator.post(reverse("lti:add_platform"), values)
    platform = Platform.objects.get()
    assert platform.issuer == "https://canvas.instructure.com"
    assert platform.token_url == "https://canvas.example.edu/login/oauth2/token"


def test_an_lms_registers_itself_once(unregistered_lms, link):
    lms = unregistered_lms
    address = lms.registration_url(link)
    assert Client().get(address)["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    assert lms.requests == []
    assert "is registered" in Client().post(address).text
    assert json.loads(lms.requests[-1].body)["scope"] == configuration.ROSTER_SCOPE
    assert "Make a new ReadSense course" in lms.open(TEACHER).text
    assert "has been used" in Client().post(address).text


def test_a_registration_link_serves_only_the_lms_that_it_was_made_for(unregistered_lms, link):
    lms = unregistered_lms
    with running_lms() as other:
        assert "This link is for the LMS at" in Client().post(other.registration_url(link)).text
        for name in ("issuer", "registration_endpoint"):
            lms.offer = {name: other.url}
            assert "This link is for the LMS at" in Client().post(lms.registration_url(link)).text
        assert other.requests == []
    lms.offer = {}
    assert "HTTP 404" in Client().post(lms.registration_url(link) + "-wrong").text
    assert (Platform.objects.count(), RegistrationLink.objects.count()) == (0, 1)


def test_no_configuration_asks_for_grades():
    for_canvas = configuration.for_canvas()
    assert for_canvas["scopes"] == [configuration.ROSTER_SCOPE]
    everything = [for_canvas, configuration.for_moodle(), *map(configuration.for_registration, (True, False))]
    assert "lti-ags" not in json.dumps(everything)


@pytest.mark.parametrize(
    "url",
    ["http://lms.example.edu", "javascript:alert(1)", "https://a.example\\@b.example", "https://a.b; x"],
)
def test_a_site_on_https_takes_only_plain_https_addresses(settings, url):
    settings.SITE_URL = "https://read.example.edu"
    assert origin_of("https://LMS.example.edu:443/moodle") == "https://lms.example.edu"
    with pytest.raises(InputError):
        origin_of(url)
