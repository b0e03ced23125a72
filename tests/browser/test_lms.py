import json

import pytest
from playwright.sync_api import expect

from benchmarks.harness import chromium_path
from benchmarks.site import eventually
from readsense_site.people.accounts import sign_in_link
from readsense_site.tracking.models import Visit
from tests.browser.accessibility import check_route, faults
from tests.lms import ADA, BEN, CY, TEACHER, Click, running_lms

# Over the size that needs no sender's credentials
READING = f"# Tides\n\n{'The moon pulls the sea. ' * 60}\n\n<!-- {'x' * 300_000} -->"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def framed(tab, lms, url):
    tab.goto(lms.page_with(url))
    return tab.frame_locator("#tool")


def opened_in_new_tab(tab, lms, click):
    frame = framed(tab, lms, lms.login_url(click))
    frame.get_by_role("button", name="Open in a new tab").wait_for()
    check_route("lti:login", tab.frames[1])
    with tab.context.expect_page() as opened:
        press(frame, "Open in a new tab")
    return opened.value


@pytest.fixture
def lms():
    with running_lms() as running:
        yield running


@pytest.fixture
def tab(browser, tmp_path, cookies):
    """In a profile with Chromium's own setting for third-party cookies."""
    (tmp_path / "Default").mkdir()
    preferences = {"profile": {"cookie_controls_mode": int(cookies == "blocked")}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(preferences))
    with browser.browser_type.launch_persistent_context(tmp_path, executable_path=chromium_path()) as profile:
        profile.set_default_timeout(90_000)
        yield profile.pages[0]


@pytest.mark.parametrize("cookies", ["allowed", "blocked"])
def test_from_registration_to_a_students_reading_under_their_name(site, world, lms, tab, cookies):
    lms.members["c-1"] = [TEACHER, ADA, BEN]

    tab.goto(sign_in_link(world.administrator))
    tab.goto(f"{site.url}/admin/lms/")
    tab.get_by_label("Name").fill("Test LMS")
    tab.get_by_label("Address of the LMS").fill(lms.url)
    press(tab, "Make a registration link")
    link = tab.locator(".copyable code").inner_text()
    assert faults(tab) == []
    frame = framed(tab, lms, lms.registration_url(link))
    expect(tab.frame_locator("#probe").locator("body")).to_have_text(f"cookies {cookies}", timeout=30_000)
    check_route("lti:register", tab.frames[1])
    press(frame, "Register")
    frame.get_by_role("button", name="Finish").wait_for()
    tab.frames[1].wait_for_load_state()
    assert faults(tab.frames[1]) == []
    press(frame, "Finish")
    expect(tab).to_have_title("org.imsglobal.lti.close")
    tab.context.clear_cookies()

    frame = framed(tab, lms, lms.login_url(Click(TEACHER, is_choosing=True)))
    frame.get_by_role("button", name="Make a new ReadSense course").wait_for()
    check_route("lti:arrive", tab.frames[1])
    press(frame, "Make a new ReadSense course")
    file = {"name": "tides.md", "mimeType": "text/markdown", "buffer": READING.encode()}
    frame.get_by_label("File").set_input_files(file)
    press(frame, "Upload")
    frame.get_by_role("button", name="Choose Tides").wait_for()
    check_route("lti:choose", tab.frames[1])
    press(frame, "Choose Tides")
    frame.get_by_text("Added Tides").wait_for()
    assert not [cookie for cookie in tab.context.cookies() if cookie["name"] != "probe"]

    reader = opened_in_new_tab(tab, lms, Click(ADA, item=lms.items[0]))
    reader.get_by_role("button", name="Agree").wait_for()
    reader.mouse.move(300, 250, steps=5)
    assert not Visit.objects.exists()
    reader.get_by_role("button", name="Agree").click()
    reader.get_by_role("button", name="ReadSense: Recording").wait_for()
    reader.mouse.move(700, 280, steps=40)
    visit = eventually(Visit.objects.filter(revision__gt=0).first)
    assert (str(visit.enrolment), str(visit.page)) == (ADA["name"], "Tides")
    reader.close()

    dashboard = opened_in_new_tab(tab, lms, Click(TEACHER))
    dashboard.get_by_role("link", name=ADA["name"]).first.click()
    dashboard.get_by_role("link", name="Tides").first.wait_for()
    dashboard.get_by_role("link", name="Students", exact=True).click()
    dashboard.get_by_role("link", name="See the last sync").click()
    dashboard.get_by_text("2 students").wait_for()
    lms.members["c-1"] = [TEACHER, BEN, CY, CY | {"user_id": "s-4"}]
    press(dashboard, "Sync now")
    dashboard.get_by_text("3 students").wait_for()
    dashboard.get_by_role("heading", name="1 left the LMS course").wait_for()
    assert faults(dashboard) == []

    frame = framed(tab, lms, lms.login_url(Click(TEACHER, is_choosing=True, lifetime_s=-300)))
    frame.get_by_text("This launch has expired").wait_for()
    check_route("lti:launch", tab.frames[1])
    with tab.expect_console_message(lambda message: "frame-ancestors" in message.text):
        framed(tab, lms, f"{site.url}/accounts/login/")
