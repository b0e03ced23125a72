"""The demo, as a newcomer meets it."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT
from benchmarks.journey import move_until_shown, open_as
from benchmarks.site import eventually, running_site

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text()
SERIOUS_FAULTS = """async () => (await axe.run({iframes: false})).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .map((fault) => `${fault.id}: ${fault.nodes[0].html.slice(0, 150)}`)"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("demo"))
    with running_site("--demo", READSENSE_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="") as site:
        yield site


def test_a_students_movement_appears_on_the_open_dashboard(demo, browser):
    instructor, student = (open_as(browser, demo, role) for role in ("instructor", "student"))
    move_until_shown(instructor, student)
    expect(instructor.get_by_text("Includes simulated students")).to_be_visible()
    for tab in (instructor, student):
        tab.context.close()


@pytest.mark.parametrize("role", ["instructor", "student", "researcher"])
def test_one_page_of_each_kind_loads_cleanly_fits_a_phone_and_is_accessible(demo, browser, role):
    tab, faults = open_as(browser, demo, role), []
    if role == "instructor":
        eventually(
            lambda: tab.request.get(f"{demo.url}/api/courses/1/").json()["readers"] >= 37, timeout_s=180
        )
    tab.on("console", lambda message: message.type == "error" and faults.append((tab.url, message.text)))
    tab.on("pageerror", lambda error: faults.append((tab.url, error.message)))
    tab.set_viewport_size({"width": 390, "height": 800})
    # Paths by their kind, which is the path without its ids.
    found, visited = {"/": "/"}, set()
    while kind := next((kind for kind in found if kind not in visited), None):
        visited.add(kind)
        response = tab.request.get(demo.url + found[kind])
        assert response.ok, found[kind]
        # The API page is Swagger's, and a snapshot is its site's.
        if "text/html" not in response.headers["content-type"] or kind.endswith(("/api/", "/document/")):
            continue
        tab.goto(demo.url + found[kind])
        for chart in tab.locator("[data-chart=space]").all():
            chart.scroll_into_view_if_needed()
        expect(tab.locator("[data-chart]:not(:has(.main-svg))")).to_have_count(0, timeout=60_000)
        if tab.evaluate("document.documentElement.scrollWidth") > 390:
            faults.append((tab.url, "wider than the screen"))
        tab.evaluate(AXE)
        faults += [(tab.url, fault) for fault in tab.evaluate(SERIOUS_FAULTS)]
        for path in tab.evaluate(
            "[...document.links].filter((a) => a.origin === origin).map((a) => a.pathname)"
        ):
            found.setdefault(re.sub(r"\d+", "N", path), path)
    tab.context.close()
    assert faults == []
    assert len(visited) >= 6
