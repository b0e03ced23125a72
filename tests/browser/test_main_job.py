"""From a script tag on another site to the instructor's dashboard, with every real part in between."""

import json
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from benchmarks.site import eventually
from benchmarks.tracker.pages import course_site, snippet_tag
from benchmarks.tracker.replay import read_trial, replay
from readsense_site.jobs.models import Job
from readsense_site.tracking.tokens import issue_token
from tests.browser.accessibility import faults
from tests.browser.signing_in import sign_in_from_snippet
from tests.world import agree, publish_reading

expect.set_options(timeout=60_000)

WIDE = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
HEAT = "[data-readsense-heat]"
NOTES = f"""<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Week 1</title>
<body><h1>Rivers</h1><p>{"Rivers carry silt to the sea. " * 30}</p>
<h2>Glaciers</h2><p>{"Glaciers grind valleys flat. " * 30}</p>
<h2>Deserts</h2><p>{"Deserts shift with the wind. " * 300}</p></body>"""

# The browser's own account of what the pointer passed over, which owes nothing to the snippet.
NOTE_HOVERED_TEXT = """() => {
    window.hovered = [];
    addEventListener("mousemove", ({target}) => {
        const block = target.closest("p, li, h1, h2, h3, h4, pre, .para");
        if (block && !block.closest("nav, [role=navigation]") && !block.querySelector("p, li, pre, .para"))
            hovered.push(block.textContent);
    }, true);
    addEventListener("click", (event) => { event.preventDefault(); event.stopPropagation(); }, true);
}"""


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("link", name=name).first.click()


def wait_until_recording(tab):
    tab.get_by_role("button", name="ReadSense: Recording").wait_for()


def take_snapshot(tab):
    press(tab, "Take a snapshot")
    tab.goto(tab.get_by_role("link", name="Open its preview").get_attribute("href"))
    press(tab, "Keep this snapshot")


def letters(text):
    return re.sub(r"\W", "", text)[:40]


def test_an_instructor_sets_up_a_course_and_watches_a_new_student_read(site, world, new_tab):
    with course_site() as host:
        host.files["notes.html"] = NOTES.encode()
        instructor = new_tab(world.instructor)
        press(instructor, "New course")
        instructor.get_by_label("Course title").fill("Geography")
        press(instructor, "Create course")
        instructor.get_by_label("Address of the site").fill("not an address")
        press(instructor, "Add site")
        expect(instructor.get_by_text("Enter a web address")).to_be_in_viewport()
        assert faults(instructor) == []
        instructor.get_by_label("Address of the site").fill(host.url("notes.html?week=1"))
        press(instructor, "Add site")
        host.tag = instructor.locator("code", has_text="<script").inner_text()
        expect(instructor.get_by_text("Waiting for the tag")).to_be_visible()

        student = new_tab()
        student.goto(instructor.locator("code", has_text="/join/").inner_text())
        press(student, "Create an account")
        student.get_by_label("Full name").fill("Robin Reader")
        student.get_by_label("Email").fill("robin@example.org")
        student.get_by_label("Password").fill("long and unusual")
        press(student, "Create account")
        press(student, "Join")
        student.goto(host.url("notes.html"))
        sign_in_from_snippet(student)
        expect(student.get_by_text("The staff of Geography can see")).to_be_visible()
        press(student, "Agree")
        wait_until_recording(student)
        box = student.get_by_text("Glaciers grind").bounding_box()
        for step in range(120):
            student.mouse.move(box["x"] + 20 + 4 * step, box["y"] + 8)
            student.wait_for_timeout(25)
        expect(instructor.get_by_text("Data has arrived")).to_be_visible()

        follow(instructor, "Overview")
        follow(instructor, "/notes.html")
        expect(instructor.locator(f".outline > div:nth-child(4) {HEAT}").first).to_be_attached()
        assert "Glaciers" not in instructor.content()

        instructor.goto(host.url("notes.html#readsense"))
        sign_in_from_snippet(instructor)
        take_snapshot(instructor)
        drawn = instructor.frame_locator("iframe")
        expect(drawn.locator("p", has_text="Glaciers grind").locator(HEAT).first).to_be_attached()
        expect(drawn.locator("p", has_text="Deserts shift").locator(HEAT)).to_have_count(0)

        follow(instructor, "Students")
        expect(instructor.get_by_role("row", name="Robin Reader")).to_contain_text("Glaciers")
        follow(instructor, "Robin Reader")
        instructor.locator("[data-chart=space]").scroll_into_view_if_needed()
        expect(instructor.locator("[data-chart=space] canvas").first).to_be_attached()
        profile_url = instructor.url
        follow(instructor, "Replay it")
        press(instructor, "Play")
        expect(instructor.locator("output")).not_to_contain_text("0:00 /")

        instructor.goto(profile_url)
        press(student, "ReadSense: Recording")
        press(student, "Stop recording")
        expect(instructor.get_by_text("No data.")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "trial"),
    [
        ("carpentries-pipes-and-filters.html", 1),
        ("handbook-user-space-arabic-rtl.html", 2),
        ("revealjs-deck.html", 3),
        ("sphinx-git-branches.html", 4),
        ("textbook-correlation-inner-scroller.html", 5),
    ],
)
def test_human_movement_on_a_real_page_warms_the_right_blocks(site, world, new_tab, real_data, name, trial):
    steps = read_trial(sorted((real_data / "browser/adserp").glob("*.json"))[trial])
    with course_site(real_data / "browser/pages") as host:
        world.course.sites.create(origin=host.origin)
        host.tag = snippet_tag(site.url, world.course.key, token=issue_token(agree(world.enrolment)))
        student = new_tab()
        student.goto(host.url(name))
        wait_until_recording(student)
        student.evaluate(NOTE_HOVERED_TEXT)
        replay(student, steps, longest_pause_ms=40)
        hovered = Counter(filter(None, map(letters, student.evaluate("hovered"))))
        student.goto("about:blank")

        host.tag = snippet_tag(site.url, world.course.key, token=issue_token(world.staff))
        instructor = new_tab(world.instructor)
        instructor.goto(host.url(name))
        press(instructor, "ReadSense")
        take_snapshot(instructor)
    eventually(lambda: not Job.objects.exists())
    report = instructor.request.get(instructor.url.replace("/courses/", "/api/courses/")).json()
    heat = {
        block["id"]: sum(report["heat"]["movement"].get(str(block["id"]), [])) for block in report["blocks"]
    }
    prose = [
        block for block in report["blocks"] if block["kind"] not in ("figure", "table") and heat[block["id"]]
    ]
    warm = [letters(block["text"]) for block in sorted(prose, key=lambda block: -heat[block["id"]])]
    assert hovered.total() > 30
    assert sum(count for text, count in hovered.items() if text in warm) >= 0.95 * hovered.total(), (
        hovered,
        warm,
    )
    assert warm[0] in hovered
    expect(instructor.frame_locator("iframe").locator(HEAT).first).to_be_attached()
    if "deck" in name:
        slides = instructor.frame_locator("iframe").locator("section:has(> h2[data-readsense-block])")
        tops = [slide.bounding_box()["y"] for slide in slides.all()]
        assert len(tops) > 10
        assert tops == sorted(set(tops))
    follow(instructor, "Plain text")
    expect(instructor.locator(f".outline {HEAT}").first).to_be_attached()


def test_touch_on_a_phone_reaches_the_dashboard(site, world, new_tab):
    with course_site() as host:
        host.files["notes.html"] = NOTES.encode()
        world.course.sites.create(origin=host.origin)
        host.tag = snippet_tag(site.url, world.course.key, token=issue_token(world.enrolment))
        student = new_tab(screen=PHONE)
        student.goto(host.url("notes.html"))
        student.get_by_role("button", name="Agree").tap()
        wait_until_recording(student)
        finger = student.context.new_cdp_session(student)
        for kind, y in [("touchStart", 700), *(("touchMove", y) for y in range(690, 400, -10))]:
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]})
        student.wait_for_timeout(300)
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert student.evaluate("scrollY") > 200
        student.get_by_text("Glaciers grind").tap()

        instructor = new_tab(world.instructor)
        course = f"{site.url}/api/courses/{world.course.pk}"

        def report_with_the_tap():
            page = world.course.pages.first()
            report = page and instructor.request.get(f"{course}/pages/{page.pk}/").json()
            return report and report["heat"].get("clicks") and report

        report = eventually(report_with_the_tap)
    glaciers = str(report["blocks"][3]["id"])
    assert list(report["heat"]["clicks"]) == [glaciers]
    assert glaciers in report["heat"]["movement"]
    assert "touch" not in json.dumps(report)


def test_a_refused_form_says_why_and_stays_accessible_on_a_phone(site, world, new_tab):
    page = publish_reading(world.course)
    tab, course = new_tab(world.instructor, PHONE), f"{site.url}/courses/{world.course.pk}"

    def refuses(button, reason):
        press(tab, button)
        expect(tab.get_by_text(reason)).to_be_visible()
        assert faults(tab) == []

    tab.goto(f"{course}/pages/{page.pk}/questions/")
    follow(tab, "Add a question")
    tab.get_by_label("Question", exact=True).fill("Why?")
    tab.get_by_label("Choice 1 is right").check()
    refuses("Save the question", "Give at least two choices")
    tab.goto(f"{course}/pages/{page.pk}/topics/")
    refuses("Move", "Tick at least one")
    tab.goto(f"{course}/topics/{world.course.topics.first().pk}/")
    tab.get_by_text("Place in topic space").click()
    tab.get_by_label("X", exact=True).fill("1")
    refuses("Save", "Give all of x, y and z")
    tab.goto(f"{course}/settings/")
    tab.get_by_text("Delete this course").click()
    tab.get_by_label("Type the course's title").fill("Stats")
    refuses("Delete course", "Nothing was deleted")
