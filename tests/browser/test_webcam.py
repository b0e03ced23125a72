"""Webcam gaze with Chromium's fake camera and the real face model, on a course site of another origin."""

import re
from urllib.parse import urlsplit

import pytest
from django.urls import reverse
from PIL import Image
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.gaze.webcam.recording import PAUSED, TRACKING
from analytics.visit import Visit
from analytics.visit.wire import Table
from benchmarks.site import eventually
from benchmarks.tracker.pages import course_site, snippet_tag
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Purpose
from readsense_site.people.accounts import sign_in_link
from readsense_site.results.reports.page import class_report, page_summary
from readsense_site.tracking.tokens import issue_token
from tests.browser.fake_camera import FakeCamera
from tests.world import agree

# Two columns, so that gaze has to be right to land in the one that is read.
PAGE = b"""<!doctype html><html lang=en><title>Reading</title><body style="display:flex;gap:60px;margin:40px">
<p data-readsense-block=left style="flex:1">%s</p><p data-readsense-block=right style="flex:1">%s</p></body>
""" % (b"Left words. " * 320, b"Right words. " * 300)
WATCH_CAMERA = """
window.tracks = [];
const devices = navigator.mediaDevices ?? {};
const openCamera = devices.getUserMedia?.bind(devices);
devices.getUserMedia = async (wishes) => {
  const stream = await openCamera(wishes);
  tracks.push(...stream.getTracks());
  return stream;
};
"""
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def camera(real_data, tmp_path_factory):
    return FakeCamera(tmp_path_factory.mktemp("camera") / "face.y4m", real_data / "browser/gaze-rendered/s3")


@pytest.fixture(scope="module")
def browser_with_camera(launch_browser, camera):
    return launch_browser(*camera.flags)


@pytest.fixture
def host(site, world):
    world.course.offers_gaze = True
    world.course.save()
    with course_site() as host:
        world.course.sites.create(origin=host.origin)
        host.files["reading.html"] = PAGE
        host.tag = snippet_tag(site.url, world.course.key, token=issue_token(world.enrolment))
        yield host


@pytest.fixture
def open_page(browser_with_camera, camera, host):
    contexts, errors = [], []

    def open_page(browser=browser_with_camera, permissions=("camera",), on_request=lambda request: None):
        camera.look_at(0.5, 0.5)
        context = browser.new_context(viewport={"width": 1440, "height": 810}, permissions=list(permissions))
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(WATCH_CAMERA)
        context.on("weberror", lambda fault: errors.append(fault.error.message))
        context.on("request", on_request)
        page = context.new_page()
        page.goto(host.url("reading.html"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def agreed(world):
    record_choice(agree(world.enrolment), Purpose.GAZE, True)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sees(page, text):
    try:
        page.get_by_text(text).first.wait_for()
    except PlaywrightTimeout:
        pytest.fail(f"No {text!r}. Gaze shows {shown(page)}")


def shown(page):
    return page.locator("readsense-gaze :is(.indicator, dialog)").all_inner_texts()


def live_tracks(page):
    return page.evaluate("tracks.filter((track) => track.readyState === 'live').length")


def latest_visit(world):
    visit = world.enrolment.visits.order_by("started_at").last()
    return Visit.from_batches(visit.raw_batches() if visit else [])


def pointer_is_recorded(page, world):
    page.mouse.move(123, 45)
    return eventually(lambda: [123, 45] in latest_visit(world).tables[Table.MOUSE][:, 1:].tolist())


def test_gaze_goes_from_consent_to_the_dashboard_and_stops_on_withdrawal(
    open_page, camera, host, site, world
):
    requests = []
    page = open_page(on_request=requests.append)
    click(page, "Agree")
    sees(page, "Add webcam gaze?")
    assert not [request.url for request in requests if "gaze" in request.url or "face_mesh" in request.url]
    assert page.evaluate("tracks.length") == 0

    click(page, "Use my camera")
    sees(page, "You are well placed.")
    click(page, "Start")
    assert camera.follow_dots(page) == 14, shown(page)
    sees(page, "The camera is off by about")
    camera.look_at(0.78, 0.4)
    click(page, "Start reading")
    sees(page, "Camera on")

    for step in range(25):
        camera.look_at(0.65 + 0.05 * (step % 5), 0.2 + 0.015 * step)
        page.wait_for_timeout(200)
    click(page, "Pause")
    assert live_tracks(page) == 0
    eventually(lambda: latest_visit(world).tables[Table.CAMERA][-2:, 1].tolist() == [TRACKING, PAUSED])
    quality = analyse_gaze(latest_visit(world)).quality
    assert quality.is_usable, quality

    dashboard = page.context.browser.new_page()
    dashboard.set_default_timeout(PATIENCE_MS)
    dashboard.goto(sign_in_link(world.instructor))
    dashboard.goto(site.url + reverse("dashboards:page", args=[world.course.pk, world.course.pages.get().pk]))
    sees(dashboard, "Gaze beside pointer")
    sees(dashboard, re.compile(r"from 1 reader,\s+at \d+ samples a second"))
    dashboard.get_by_text("Gaze", exact=True).click()
    sees(dashboard, "seconds of webcam gaze per word")
    dashboard.locator(".outline > :last-child [data-readsense-heat]").first.wait_for(state="attached")
    left, right = class_report(page_summary(world.course.pages.get(), world.staff), world.staff).blocks
    assert right.gaze_s > 9 * left.gaze_s
    assert latest_visit(world).visible.ravel()[-2] > 20_000, "set-up is not reading time"

    # The next page needs only a short check.
    page.reload()
    assert camera.follow_dots(page) == 3, shown(page)
    sees(page, "Camera on")
    camera.show_empty_room(150)
    sees(page, "Your face is not in view")
    camera.look_at(0.5, 0.5)
    sees(page, "Camera on")
    for _ in range(12):  # A camera's first frame is only sometimes unreadable
        click(page, "Pause")
        click(page, "Resume")
        sees(page, "Camera on")
        page.wait_for_timeout(150)
        assert live_tracks(page) == 1, shown(page)

    page.evaluate("screenX += 200")  # as if the window were moved
    sees(page, "Check now")
    click(page, "Check now")
    assert camera.follow_dots(page) == 3, shown(page)
    sees(page, "Camera on")

    click(page, "ReadSense: Recording")
    click(page, "Withdraw webcam gaze")
    sees(page, "Webcam gaze is off")
    assert live_tracks(page) == 0
    assert page.locator("readsense-gaze").count() == 0
    assert "calibration" not in page.evaluate("Object.keys(localStorage).join()")
    assert pointer_is_recorded(page, world)
    expect(dashboard.locator("[data-gaze-quality]")).to_have_count(0, timeout=PATIENCE_MS)
    dashboard.close()

    assert {urlsplit(request.url.removeprefix("blob:")).netloc for request in requests} == {
        urlsplit(host.origin).netloc,
        urlsplit(site.url).netloc,
    }
    assert any(request.url.endswith(".wasm") for request in requests), "the worker's requests are among them"
    assert host.posted == []


def test_seating_help_tells_darkness_from_absence_and_stop_lasts_to_the_next_page(agreed, open_page, camera):
    page = open_page()
    sees(page, "You are well placed.")
    camera.show_empty_room(10)
    sees(page, "It is too dark")
    camera.show_empty_room(150)
    sees(page, "Your face is not in view")
    click(page, "Turn camera off")
    assert live_tracks(page) == 0
    page.reload()
    sees(page, "Camera off")
    assert page.evaluate("tracks.length") == 0


def test_a_real_face_is_found_under_the_policy_that_the_docs_give(
    agreed, open_page, camera, host, site, real_data
):
    host.headers["Content-Security-Policy"] = (
        f"default-src {site.url}; script-src {site.url} 'unsafe-eval'; worker-src blob:"
    )
    page = open_page()
    camera.show_empty_room(150)
    sees(page, "Your face is not in view")
    camera.show(Image.open(real_data / "browser/face/astronaut.png").convert("RGB"))
    sees(page, re.compile("You are well placed|Move a little"))


@pytest.mark.parametrize("trouble", ["refused", "no camera", "policy", "slow"])
def test_trouble_gets_a_clear_message_and_the_pointer_goes_on(
    trouble, agreed, open_page, launch_browser, host, site, world
):
    if trouble == "refused":
        page, message = open_page(permissions=()), "The camera is blocked"
    elif trouble == "no camera":
        browser = launch_browser("--use-fake-device-for-media-stream=device-count=0")
        page, message = open_page(browser), "No camera was found"
    elif trouble == "policy":
        host.headers["Content-Security-Policy"] = f"default-src {site.url}"
        page, message = open_page(), "The gaze model could not run here"
    else:
        browser = launch_browser("--use-fake-device-for-media-stream=fps=2")
        page, message = open_page(browser), "too slow for gaze tracking"
    sees(page, message)
    assert live_tracks(page) == 0
    assert pointer_is_recorded(page, world)


def test_a_withdrawal_that_cannot_be_sent_is_kept_and_sent_later(agreed, open_page, world):
    page = open_page()
    click(page, "Turn camera off")
    page.route("**/t/consent", lambda route: route.abort())
    click(page, "ReadSense: Recording")
    click(page, "Withdraw webcam gaze")
    sees(page, "ReadSense could not be told yet")
    page.unroute_all()
    page.reload()
    eventually(lambda: world.course.enrolments.filter(shares_gaze=False).exists())
    assert page.evaluate("tracks.length") == 0
