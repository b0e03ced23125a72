"""The consent panel, signing in, and snapshots."""

import json
import time

import jwt
import pytest
from playwright.sync_api import expect

from readsense_site.courses.models import Enrolment, Snapshot
from readsense_site.people.accounts import sign_in_link
from readsense_site.tracking import models
from tests.browser.accessibility import AXE
from tests.browser.signing_in import sign_in_from_snippet
from tests.browser.snippet.fixtures import PHONE, all_points, button, stored_visits, until
from tests.world import agree

pytest_plugins = ["tests.browser.snippet.fixtures"]

RECORDING, NOT_RECORDING = "ReadSense: Recording", "ReadSense: Not recording"


def stored(page):
    return page.evaluate("({...localStorage, ...sessionStorage})")


def choices(enrolment):
    return Enrolment.objects.get(pk=enrolment.pk).shares_activity


def test_nothing_is_recorded_or_stored_until_a_student_has_signed_in_and_agreed(reader, world):
    page = reader.new_page()
    page.goto(sign_in_link(world.student))
    reader.open("article.html", page, NOT_RECORDING)
    expect(page.get_by_role("dialog")).to_contain_text("The staff of Statistics can see")
    expect(button(page, "Agree")).to_have_count(0)
    sign_in_from_snippet(page)
    expect(page.get_by_role("dialog")).to_contain_text("Signed in as Student")
    page.mouse.move(701, 1)
    assert stored(page) == {}

    button(page, "Agree").click()
    button(page, RECORDING).wait_for()
    page.mouse.move(702, 2)
    until(page, lambda: (702, 2) in all_points(enrolment=world.enrolment))
    assert (701, 1) not in all_points()

    reader.open("layouts.html", page)
    other_tab = reader.open("article.html", page.context.new_page())
    button(page, RECORDING).click()
    expect(page.get_by_role("dialog")).to_contain_text("You are recorded as Student")
    button(page, "Sign out").click()
    button(other_tab, NOT_RECORDING).wait_for()
    assert not any(name.endswith(":token") for name in stored(page))


def test_a_strangers_refusal_is_remembered_and_can_be_changed(reader, world):
    world.course.allows_anonymous = True
    world.course.save()
    page = reader.open("article.html", badge=NOT_RECORDING)
    button(page, "No thanks").click()
    reader.open("layouts.html", page, NOT_RECORDING)
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not Enrolment.objects.filter(role="anonymous").exists()

    page.evaluate("location.hash = 'readsense'")
    button(page, "Agree").click()
    until(page, lambda: stored_visits(enrolment__role="anonymous"))
    reader.open("article.html", page)


def test_the_panel_works_by_keyboard_on_a_phone_in_a_strict_right_to_left_page(reader, world):
    socket_url = reader.server_url.replace("http", "ws")
    reader.host.headers["Content-Security-Policy"] = (
        f"default-src 'none'; img-src 'self'; script-src {reader.server_url}; "
        f"connect-src {reader.server_url} {socket_url}; require-trusted-types-for 'script'"
    )
    reader.host.headers["Referrer-Policy"] = "no-referrer"
    reader.host.files["rtl.html"] = reader.host.files["article.html"].replace(
        b'lang="en"', b'lang="ar" dir="rtl"'
    )
    reader.embed(world.enrolment)
    page = reader.new_page(**PHONE)
    page.add_init_script(
        "violations = []; addEventListener('securitypolicyviolation', e => violations.push(e.blockedURI))"
    )
    reader.open("rtl.html", page, NOT_RECORDING)

    box = page.get_by_role("dialog").bounding_box()
    assert min(box["x"], box["y"], 390 - box["x"] - box["width"], 800 - box["y"] - box["height"]) >= 0
    look = "e => [e.offsetWidth, e.offsetHeight, getComputedStyle(e).background, getComputedStyle(e).font]"
    assert button(page, "Agree").evaluate(look) == button(page, "No thanks").evaluate(look)
    assert button(page, "Agree").bounding_box()["height"] >= 44
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(button(page, RECORDING)).to_be_focused()
    until(page, stored_visits)
    assert page.evaluate("violations") == []

    page.keyboard.press("Enter")
    page.context.new_cdp_session(page).send("Runtime.evaluate", {"expression": AXE})
    assert page.evaluate("axe.run('readsense-panel').then(found => found.violations.map(v => v.id))") == []
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_panel_keeps_its_size_on_a_page_that_a_phone_shrinks(reader):
    reader.host.files["old.html"] = b"<!doctype html><p>Made for a desk</p>"
    page = reader.open("old.html", badge=NOT_RECORDING, **PHONE)
    width_on_screen = "dialog => Math.round(dialog.getBoundingClientRect().width * visualViewport.scale)"
    until(page, lambda: page.get_by_role("dialog").evaluate(width_on_screen) == 370)


def test_withdrawing_stops_every_tab_even_while_the_server_cannot_be_told(student, world):
    page = student.open("article.html")
    other_tab = student.open("layouts.html", page.context.new_page())
    page.context.route("**/t/consent", lambda route: route.abort())
    button(page, RECORDING).click()
    button(page, "Stop recording").click()
    expect(page.get_by_role("status")).to_contain_text("could not be told yet")
    button(other_tab, NOT_RECORDING).wait_for()
    other_tab.mouse.move(703, 3)
    assert choices(world.enrolment) is True

    page.context.unroute("**/t/consent")
    student.open("article.html", other_tab, NOT_RECORDING)
    until(page, lambda: choices(world.enrolment) is False and stored(page) == {})
    assert (703, 3) not in all_points()


def test_a_withdrawal_made_elsewhere_stops_an_open_page(student, world):
    page = student.open("article.html")
    until(page, stored_visits)
    agree(world.enrolment, False)
    page.mouse.move(704, 4)
    button(page, NOT_RECORDING).wait_for()
    assert (all_points(), stored(page)) == ([], {})


def test_the_host_site_can_vouch_for_a_student_and_no_token_is_stored(reader, world):
    claims = {"sub": "s-17", "name": "<b>Ada</b>", "exp": time.time() + 600}
    reader.embed(host_token=jwt.encode(claims, world.course.signing_secret), page="unit-1")
    page = reader.open("article.html", badge=NOT_RECORDING)
    expect(page.get_by_role("dialog")).to_contain_text("Signed in as <b>Ada</b>")
    button(page, "Agree").click()
    until(page, stored_visits)

    visit = models.Visit.objects.get()
    assert (str(visit.enrolment), visit.page.path, stored(page)) == ("<b>Ada</b>", "unit-1", {})


def take_snapshot(reader, world, name):
    page = reader.new_page()
    page.goto(sign_in_link(world.instructor))
    reader.embed(world.staff)
    reader.open(f"{name}#readsense", page, "ReadSense")
    button(page, "Take a snapshot").click()
    return page, page.get_by_role("link", name="Open its preview").get_attribute("href")


def test_staff_are_not_recorded_and_their_snapshot_holds_nothing_typed(reader, world):
    page, preview_url = take_snapshot(reader, world, "article.html")
    page.goto(preview_url)
    picture = page.frame_locator("iframe")

    snapshot = Snapshot.objects.get()
    assert "secret" not in snapshot.document + json.dumps(snapshot.blocks)
    assert picture.locator("[data-readsense-block]").count() == len(snapshot.blocks) == 16
    assert picture.locator("span[data-readsense-block]").nth(1).inner_text().strip() == "Bare text after it."
    assert picture.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 300
    assert not models.Visit.objects.exists()


def test_a_snapshot_keeps_the_layout_of_fixed_parts_and_inner_scrollers(reader, world, real_data):
    boxes = """[...document.querySelectorAll("nav, h1, p, table")]
        .flatMap(each => Object.values(each.getBoundingClientRect().toJSON()))"""
    for name in ("sphinx-git-branches.html", "textbook-correlation-inner-scroller.html"):
        reader.host.files[name] = (real_data / "browser/pages" / name).read_bytes()
        page, preview_url = take_snapshot(reader, world, name)
        original = page.evaluate(boxes)
        page.goto(preview_url)
        page.goto(page.locator("iframe").evaluate("frame => frame.src"))
        assert page.evaluate(boxes) == pytest.approx(original, abs=1)
