"""Questions and the page's API on an instructor's own site."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT
from readsense_site.courses.models import Snapshot
from readsense_site.courses.snapshots import accept
from readsense_site.people.accounts import sign_in_link
from readsense_site.questions.models import Answer
from readsense_site.tracking.models import Visit
from tests.browser.accessibility import AXE
from tests.browser.signing_in import sign_in_from_snippet
from tests.browser.snippet.fixtures import PHONE, button, until
from tests.site.classroom import SUBJECTS, ask, paragraph
from tests.world import agree

pytest_plugins = ["tests.browser.snippet.fixtures"]

NOT_RECORDING = "ReadSense: Not recording"
SNIPPET_GUIDE = (ROOT / "docs/snippet.md").read_text(encoding="utf-8")
VIEWPORT = '<meta name="viewport" content="width=device-width, initial-scale=1">'
TEXT = "".join(f"<p>{paragraph(subject)}</p>{'<hr>' * 50}" for subject in SUBJECTS)


@pytest.fixture
def notes(reader, world):
    """A page whose snapshot staff have taken, with one question."""
    reader.host.files["notes.html"] = f"<!doctype html>{VIEWPORT}<h1>Earth</h1>{TEXT}".encode()
    reader.embed(world.staff)
    tab = reader.open("notes.html#readsense", badge="ReadSense")
    button(tab, "Take a snapshot").click()
    tab.get_by_role("link", name="Open its preview").wait_for()
    snapshot = Snapshot.objects.get()
    accept(snapshot)
    ask(snapshot.page, "forests")
    reader.embed()
    return snapshot.page


def faults(tab):
    tab.context.new_cdp_session(tab).send("Runtime.evaluate", {"expression": AXE})
    return tab.evaluate("axe.run('readsense-questions').then(found => found.violations.map(v => v.id))")


def answer_wrongly(tab):
    tab.get_by_role("button", name="part of it").click()
    tab.get_by_label("Wrong one").check()
    button(tab, "Send answers").click()
    expect(tab.get_by_role("heading", name="You got 0 of 1 right")).to_be_visible()


def test_a_student_who_declined_answers_by_keyboard_under_a_strict_policy(reader, world, notes):
    server = reader.server_url
    policy = (
        f"default-src 'none'; script-src {server}; connect-src {server}; require-trusted-types-for 'script'"
    )
    reader.host.headers["Content-Security-Policy"] = policy
    reader.embed(agree(world.enrolment, False))
    tab, received = reader.new_page(), []
    tab.on("response", lambda response: "/t/" in response.url and received.append(response))
    reader.open("notes.html", tab, NOT_RECORDING)

    def keys(then, *names):
        for name in names:
            tab.keyboard.press(name)
        expect(tab.get_by_role("heading", name=then)).to_be_focused()
        assert faults(tab) == []

    button(tab, "Questions (1)").wait_for()
    keys("How well did you understand", "Tab", "Enter")
    keys("One question", "Tab", "Tab", "Tab", "Enter")
    assert not any("Because" in each.text() or "right_choice" in each.text() for each in received)
    keys("You got 0 of 1 right", "Tab", "Tab", "Tab", "Space", "Tab", "Enter")
    expect(tab.get_by_text("Because it is so.")).to_be_visible()
    for name in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(name)
    expect(tab.get_by_text("forests0")).to_be_focused()
    expect(tab.get_by_text("forests0")).to_be_in_viewport()
    assert (notes.ratings.get().step, Answer.objects.get().is_right, Visit.objects.count()) == (2, False, 0)


def test_a_stranger_signs_in_from_the_questions_without_being_recorded(reader, world, notes):
    tab = reader.new_page()
    tab.goto(sign_in_link(world.student))
    reader.open("notes.html", tab, NOT_RECORDING)
    button(tab, "No thanks").click()
    button(tab, "Questions (1)").click()
    sign_in_from_snippet(tab)
    answer_wrongly(tab)
    assert (Answer.objects.get().enrolment, Visit.objects.count()) == (world.enrolment, 0)


def test_an_anonymous_reader_answers_on_a_page_that_a_phone_shrinks(reader, world, notes):
    world.course.allows_anonymous = True
    world.course.save()
    reader.host.files["notes.html"] = f"<!doctype html>{TEXT}".encode()
    tab = reader.open("notes.html", badge=NOT_RECORDING, **PHONE)
    button(tab, "No thanks").click()
    button(tab, "Questions (1)").click()
    answer_wrongly(tab)
    width_on_screen = "dialog => Math.round(dialog.getBoundingClientRect().width * visualViewport.scale)"
    assert tab.locator("dialog").evaluate(width_on_screen) == pytest.approx(370, abs=2)
    tab.reload()
    button(tab, "Your answers").wait_for()
    assert Answer.objects.get().enrolment.shares_activity is False


def test_a_page_asks_for_recommendations_and_the_attention_centre(reader, world, notes):
    reader.embed(agree(world.enrolment))
    tab = reader.open("notes.html")
    for step in range(60):
        tab.mouse.move(240 + 4 * (step % 5), 105)
        tab.wait_for_timeout(30)
    assert tab.evaluate("ReadSense.openQuestions()")
    answer_wrongly(tab)
    centre = until(tab, lambda: tab.evaluate("ReadSense.attentionCentre()"))
    assert centre == pytest.approx({"x": 0.25, "y": 0.15}, abs=0.08)
    assert Visit.objects.count() == 1
    button(tab, "Back to the reading").click()
    until(tab, lambda: Visit.objects.count() == 2)

    offered = until(tab, lambda: tab.evaluate("ReadSense.recommendations().then(r => r.track.length && r)"))
    assert [row["text"][:8] for row in offered["reread"]] == ["forests0"]
    example = re.search(r"```js\n(async function showNext.*?)```", SNIPPET_GUIDE, re.DOTALL)[1]
    tab.add_script_tag(content=example)
    expect(tab.get_by_role("link", name="forests0")).to_be_in_viewport()
    last = offered["track"][-1]
    fresh = reader.new_page()
    fresh.goto(last["url"])
    expect(fresh.get_by_text(last["text"].split()[0] + " ")).to_be_in_viewport()
