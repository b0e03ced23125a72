"""A student signs in through the university, and an administrator makes her an instructor."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from benchmarks.site import eventually
from readsense_site.people.accounts import sign_in_link
from tests.browser.accessibility import faults
from tests.oidc_provider import CLIENT_ID, SECRET, running_provider


@pytest.fixture(scope="module", autouse=True)
def provider():
    with running_provider() as running, pytest.MonkeyPatch.context() as patch:
        client = {
            "ISSUER": running.issuer,
            "CLIENT_ID": CLIENT_ID,
            "CLIENT_SECRET": SECRET,
            "NAME": "Campus ID",
        }
        for name, value in client.items():
            patch.setenv(f"READSENSE_OIDC_{name}", value)
        running.claims = {"sub": "1", "email": "ada@example.edu", "email_verified": True, "name": "Ada L"}
        yield


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name).click()


def test_from_a_join_link_to_a_role(site, world, browser):
    ada, admin = browser.new_page(), browser.new_page()
    ada.goto(site.url + reverse("courses:join", args=[world.course.join_code]))
    ada.get_by_role("button", name="Sign in with Campus ID").click()
    expect(ada.get_by_text("You will join as a student, under the name Ada L")).to_be_visible(timeout=30_000)
    ada.get_by_role("button", name="Join").click()
    assert ada.goto(f"{site.url}/courses/new/").status == 403

    admin.on("dialog", lambda dialog: dialog.accept())
    admin.goto(sign_in_link(world.administrator))
    admin.get_by_role("link", name="Admin", exact=True).click()
    admin.get_by_role("link", name="People").click()
    admin.get_by_role("searchbox").fill("ada@")
    admin.get_by_role("button", name="Search").click()
    admin.get_by_role("link", name="Ada L").click()
    admin.get_by_label("Instructor").check()
    admin.get_by_role("button", name="Save roles").click()
    expect(admin.get_by_text("The roles are saved")).to_be_visible()
    assert ada.reload().status == 200

    press(admin, "New sign-in link")
    ada.goto(admin.locator(".copyable code").inner_text())
    assert faults(admin) == []
    ada.get_by_role("link", name="Set a password").click()
    for field in ada.get_by_label("Password").all():
        field.fill("long and unusual")
    press(ada, "Set password")
    expect(ada.get_by_role("heading", name="Your courses")).to_be_visible()
    ada.get_by_role("link", name="Ada L").click()
    press(ada, "Make a token")
    expect(ada.get_by_text("Copy it now")).to_be_visible()
    assert faults(ada) == []

    def live_workers():
        admin.goto(f"{site.url}/admin/")
        return admin.get_by_text("Workers alive").first.inner_text().split()[-1] == "1"

    eventually(live_workers)
