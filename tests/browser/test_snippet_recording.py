"""What the snippet records, and that points land on the right blocks."""

import re

import pytest

from analytics.visit import BlockKind
from analytics.visit.wire import CLICK, POINTER_GONE, Table
from benchmarks.tracker.replay import read_trial, replay
from readsense_site.tracking import models
from tests.browser.snippet.fixtures import PHONE, leave, points, stored_visits, until

pytest_plugins = ["tests.browser.snippet.fixtures"]

SETTLE_MS = 650


def text_hash(text):
    value = 0x811C9DC5
    for character in text:
        value = (value ^ ord(character)) * 0x01000193 % 2**32
    return value % 2**31


class Pointing:
    """Points at things, and later says where the recording puts a point on something else."""

    def __init__(self, page):
        self.page, self.expected = page, []

    def at(self, selector):
        target = self.page.locator(selector)
        box = target.evaluate("element => element.getBoundingClientRect().toJSON()")
        self.at_point(box["x"] + 5, box["y"] + 5, re.sub(r"\s+", " ", target.text_content()).strip())

    def at_point(self, x, y, text):
        x, y = round(x) + len(self.expected), round(y)
        self.page.mouse.move(x, y - 1)
        self.page.wait_for_timeout(SETTLE_MS)
        self.page.mouse.move(x, y)
        self.expected.append((x, y, text))

    def misses(self):
        (visit,) = leave(self.page)
        times = {(x, y): t for t, x, y in visit.tables[Table.MOUSE].tolist()}
        misses = []
        for x, y, text in self.expected:
            (block,) = visit.locate([times[x, y]], [x], [y]).block
            if (visit.blocks[block].text_hash if block >= 0 else None) != (text and text_hash(text)):
                misses.append((x, y, text))
        return misses


def test_blocks_are_found_without_markup_and_nothing_private_is_sent(student):
    page = student.open("article.html?sesskey=secret")
    until(page, lambda: any(visit.blocks for visit in stored_visits()))
    (visit,) = leave(page)

    expected = [
        (BlockKind.HEADING, "Sampling error", 2),
        (BlockKind.PARAGRAPH, "A sample is a part of a population, and two samples seldom agree.", 13),
        (BlockKind.PARAGRAPH, "Bare text before a listing.", 5),
        (BlockKind.CODE, "mean(sample)", 1),
        (BlockKind.PARAGRAPH, "Bare text after it.", 4),
        (BlockKind.PARAGRAPH, "First old-style paragraph.", 3),
        (BlockKind.PARAGRAPH, "Second old-style paragraph.", 3),
        (BlockKind.LIST_ITEM, "Outer item", 2),
        (BlockKind.LIST_ITEM, "Inner item", 2),
        (BlockKind.FIGURE, "A dot", 0),
        (BlockKind.PARAGRAPH, "One observation", 2),
        (BlockKind.TABLE, "n error 100 small", 4),
        (BlockKind.PARAGRAPH, "Two paragraphs as one block.", 5),
        (BlockKind.PARAGRAPH, "Notes:", 1),
        (BlockKind.PARAGRAPH, "Notes:", 1),
        (BlockKind.PARAGRAPH, "العينة جزء من المجتمع", 4),
    ]
    assert [(block.kind, block.text_hash, block.words) for block in visit.blocks] == [
        (kind, text_hash(text), words) for kind, text, words in expected
    ]
    assert [(block.author_id, block.topic, block.repeat) for block in visit.blocks[12:15]] == [
        ("summary", "Bias", 0),
        ("", "Bias", 0),
        ("", "", 1),
    ]
    assert visit.element_rtl[:16].nonzero()[0].tolist() == [15]
    stored = models.Visit.objects.get()
    assert stored.page.path == "/article.html"
    assert b"secret" not in b"".join(stored.raw_batches())


def test_every_mouse_and_pen_sample_and_click_is_kept(student):
    page = student.open("article.html")
    path = [(600 + i, 300) for i in range(30)]
    for point in path:
        page.mouse.move(*point)
    page.mouse.click(629, 300)
    page.evaluate("document.querySelector('h1').click()")
    page.mouse.move(-5, 300)
    devices = page.context.new_cdp_session(page)
    devices.send("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 70, "y": 80, "pointerType": "pen"})
    (visit,) = leave(page)

    assert points(visit)[:30] == path
    assert points(visit, Table.PEN) == [(70, 80)]
    assert visit.tables[Table.ACTIONS][:2, 1:].tolist() == [[CLICK, 629, 300], [POINTER_GONE, 629, 300]]


def test_a_finger_is_followed_while_it_scrolls_and_pinch_zoom_is_recorded(student):
    page = student.open("layouts.html", **PHONE)
    devices = page.context.new_cdp_session(page)

    def touch(kind, *ys):
        devices.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 10, "y": y} for y in ys]}
        )

    touch("touchStart", 600)
    for y in range(580, 299, -20):
        touch("touchMove", y)
        page.wait_for_timeout(30)
    page.wait_for_timeout(300)
    touch("touchEnd")
    devices.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    page.wait_for_timeout(SETTLE_MS)
    scrolled_px, zoomed_width = page.evaluate("[scrollY, visualViewport.width]")
    (visit,) = leave(page)

    ys = [y for _, y in points(visit, Table.TOUCH)]
    assert (ys[0], ys[-1]) == (600, 300)
    assert len(set(ys)) > 10
    assert points(visit) == []
    assert visit.tables[Table.ACTIONS][:, 1:].tolist() == [[POINTER_GONE, 10, 300]]
    scroll = visit.tables[Table.SCROLL]
    assert scroll[scroll[:, 1] == 0][-1, 3] == round(scrolled_px) > 200
    assert visit.tables[Table.VIEWPORT][-1, [1, 5]].tolist() == [390, 195] == [390, zoomed_width]


def test_points_land_right_in_scrollers_and_in_fixed_sticky_and_scaled_parts(student):
    page = student.open("layouts.html")
    pointing = Pointing(page)
    pointing.at("#inner-first")
    page.evaluate("for (const each of document.querySelectorAll('.scroller')) each.scrollTop = 150")
    pointing.at("#inner-last")
    page.evaluate("document.querySelector('#scaled .scroller').scrollTop = 300")
    pointing.at("#scaled-last")
    page.evaluate("listing.parentElement.scrollLeft = 250")
    listing = page.locator("pre")
    pointing.at_point(100, listing.bounding_box()["y"] + 10, listing.text_content())
    page.evaluate("scrollTo(0, 100)")
    pointing.at_point(100, 20, None)  # on the fixed menu, which lies over the tall paragraph
    pointing.at_point(100, 60, "A tall paragraph")
    page.evaluate("scrollTo(0, 900)")
    pointing.at("#sticky")
    pointing.at("#fixed")
    assert pointing.misses() == []


def test_points_land_right_as_sections_open_pictures_arrive_and_the_page_is_zoomed(student):
    page = student.open("layouts.html", viewport={"width": 1000, "height": 900})
    pointing = Pointing(page)
    pointing.at("#after")
    pointing.at("#over")
    page.evaluate("document.querySelector('details').open = true")
    pointing.at("#solution")
    held = []
    page.route("**/dot.svg", lambda route: held.append(route))
    page.evaluate("late.src = 'dot.svg'")
    page.wait_for_timeout(SETTLE_MS)
    held[0].continue_()
    page.wait_for_function("late.naturalHeight")
    pointing.at("#sticky")
    page.evaluate("document.documentElement.style.zoom = 0.6")
    pointing.at("#after")
    metrics = {"width": 500, "height": 700, "deviceScaleFactor": 2, "mobile": False}
    page.context.new_cdp_session(page).send("Emulation.setDeviceMetricsOverride", metrics)
    pointing.at("#fixed")
    assert pointing.misses() == []

    (visit,) = stored_visits()
    assert visit.tables[Table.VIEWPORT][-1, [1, 7]].tolist() == [500, 200]
    shown = {
        visit.blocks[visit.element_blocks[row[1]]].text_hash for row in visit.tables[Table.BOXES] if row[6]
    }
    assert shown.isdisjoint(map(text_hash, ["Transparent", "Folded away"]))


def test_a_slide_deck_is_one_page_on_which_only_the_open_slide_takes_points(student, real_data):
    student.host.files["deck.html"] = (real_data / "browser/pages/revealjs-deck.html").read_bytes()
    page = student.open("deck.html")
    pointing = Pointing(page)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(1_100)
        pointing.at("section.present:not(.stack) > h2")
    assert "#/" in page.url
    assert pointing.misses() == []


@pytest.mark.parametrize("content_first", [True, False])
def test_each_route_is_a_visit_with_its_own_blocks(student, content_first):
    page = student.open("article.html")
    until(page, lambda: any(visit.blocks for visit in stored_visits()))
    show = "document.body.innerHTML = '<p>The next unit</p>'"
    go = "history.pushState(null, '', 'view.php?id=12')"
    page.evaluate(f"{show}; {go}" if content_first else f"{go}; setTimeout(() => {{ {show} }}, 700)")
    until(page, lambda: any(visit.blocks for visit in stored_visits()[1:]))
    first, second = leave(page, count=2)

    assert [block.text_hash for block in second.blocks] == [text_hash("The next unit")]
    assert len(first.blocks) == 16
    assert models.Visit.objects.latest("started_at").page.path.startswith("/view.php~")


def test_a_ticking_clock_is_one_block(student):
    student.host.files["clock.html"] = b"""<p id="clock">0 s</p>
        <script>let ticks = 0; setInterval(() => { clock.textContent = `${++ticks} s`; }, 50)</script>"""
    page = student.open("clock.html")
    page.wait_for_timeout(SETTLE_MS)
    assert [len(visit.blocks) for visit in leave(page)] == [1]


def test_a_long_page_is_measured_in_small_steps_with_lines_only_for_what_is_seen(student, real_data):
    pages = real_data / "browser/pages"
    student.host.files["long.html"] = (pages / "textbook-correlation-inner-scroller.html").read_bytes()
    page = student.new_page()
    # A clock that gains 1 ms at each look makes the count of blocks per task the same on any machine.
    page.add_init_script("""
        let now = 0, inTask = 0;
        window.mostInOneTask = 0;
        const [clock, measure] = [performance.now.bind(performance), Element.prototype.getBoundingClientRect];
        performance.now = () => clock() + now++;
        Element.prototype.getBoundingClientRect = function () {
            if (!inTask++) queueMicrotask(() => { inTask = 0; });
            mostInOneTask = Math.max(mostInOneTask, inTask);
            return measure.call(this);
        };""")
    student.open("long.html", page)
    until(page, lambda: any(len(visit.blocks) > 200 for visit in stored_visits()))

    assert 0 < page.evaluate("mostInOneTask") < 20
    assert 0 < len(set(stored_visits()[0].tables[Table.LINES][:, 1])) < 15


def test_a_real_persons_movements_arrive_whole(student, real_data):
    student.host.files["git.html"] = (real_data / "browser/pages/sphinx-git-branches.html").read_bytes()
    steps = read_trial(real_data / "browser/adserp/p004-b3-t5.json")[:120]
    page = student.open("git.html", viewport={"width": 1280, "height": 1024})
    replay(page, steps, longest_pause_ms=20)
    (visit,) = leave(page)

    assert points(visit) == [(step.x, step.y) for step in steps if step.kind == "mousemove"]


def test_the_host_is_left_as_it_was_even_with_two_tags_no_storage_and_broken_measuring(student):
    student.host.tag = ""
    breakage = """
        Object.defineProperty(window, "localStorage", { get() { throw new Error("blocked"); } });
        Range.prototype.getClientRects = () => { throw new Error("broken"); };"""
    plain = student.new_page()
    plain.add_init_script(breakage)
    plain.goto(student.host.url("article.html"))
    state = """[
        document.body.innerHTML.replace(/<script.*script>/, ""), `${history.pushState}`,
        ...Object.keys(window),
        document.styleSheets.length, document.documentElement.scrollHeight,
    ]"""
    before = plain.evaluate(state)

    student.embed(student.course.enrolments.get(shares_activity=True))
    student.host.tag *= 2
    page = student.new_page()
    page.add_init_script(breakage)
    student.open("article.html", page)
    page.mouse.move(50, 50)
    page.wait_for_timeout(SETTLE_MS)

    assert set(page.evaluate(state)) ^ set(before) == {"ReadSense"}  # the one name that pages may call
    assert page.locator("readsense-panel").count() == 1
    assert [points(visit) for visit in leave(page)] == [[(50, 50)]]
