"""Batches reach the server whatever the network and the tab do."""

import base64
import functools
import json
from types import SimpleNamespace

from analytics.visit.wire import Table, decode_batch
from benchmarks.harness import launch_chromium
from tests.browser.snippet.fixtures import all_points, button, points, stored_visits, until
from tests.world import agree

pytest_plugins = ["tests.browser.snippet.fixtures"]

SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""
# Random moves, which do not compress.
FLOOD = """count => {
    for (let i = 0; i < count; i++) {
        const [clientX, clientY] = [Math.random() * 1e6, Math.random() * 1e6];
        document.body.dispatchEvent(new PointerEvent("pointermove", { isPrimary: true, clientX, clientY }));
    }
}"""


class Network:
    """Blocks the socket, and lets a test cut or watch what goes over HTTP."""

    def __init__(self, page):
        self.is_up, self.requests = True, []
        page.context.route_web_socket("**/t/socket", lambda socket: socket.close())
        page.context.route("**/t/batches", self.pass_on)

    def pass_on(self, route):
        self.requests.append(route.request)
        route.continue_() if self.is_up else route.abort()


def unsent(page):
    return page.evaluate("Object.keys(localStorage).filter(name => name.includes(':unsent:'))")


def test_batches_go_over_a_socket_that_reconnects_and_a_closed_tab_flushes(student):
    page = student.new_page()
    page.add_init_script(
        "sockets = [];"
        "WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } }"
    )
    posts = []
    page.on("request", lambda request: posts.append(request.url.rpartition("/")[2]))
    student.open("article.html", page)
    until(page, stored_visits)
    page.wait_for_timeout(300)
    page.evaluate("sockets[0].close()")
    page.mouse.move(701, 1)
    until(page, lambda: (701, 1) in all_points())
    assert page.evaluate("sockets.length") == 2
    assert "batches" not in posts

    witness = page.context.new_page()
    page.mouse.move(702, 2)
    page.close(run_before_unload=True)
    until(witness, lambda: (702, 2) in all_points())


def test_http_takes_over_from_a_socket_that_the_pages_policy_forbids(student):
    student.host.headers["Content-Security-Policy"] = f"connect-src {student.server_url}"
    page = student.open("article.html")
    with page.expect_request("**/t/batches") as request:
        page.mouse.move(701, 1)
    until(page, lambda: (701, 1) in all_points())
    assert request.value.headers["content-type"].startswith("text/plain")


def test_the_page_is_left_in_peace_while_the_server_is_down(student):
    page = student.new_page()
    page.route("**/t/session", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        page.goto(student.host.url("article.html"))
    assert page.locator("readsense-panel").count() == 0
    page.unroute("**/t/session")
    button(page, "ReadSense: Recording").wait_for()


def test_unsent_batches_outlast_a_reload_and_wait_for_the_reader_who_made_them(student, world):
    page = student.new_page()
    page.add_init_script("""
        const send = fetch;
        // Playwright cannot intercept what a closing page sends.
        const isClosing = (url, {keepalive}) =>
            keepalive || (location.pathname === "/article.html" && url.endsWith("/batches"));
        fetch = (url, options) => isClosing(url, options) ? Promise.reject() : send(url, options);""")
    network = Network(page)
    network.is_up = False
    student.open("article.html", page)
    page.mouse.move(701, 1)

    student.embed(agree(world.classmate_enrolment))
    student.open("layouts.html", page)
    network.is_up = True
    until(page, stored_visits)
    assert stored_visits(enrolment=world.enrolment) == []

    student.embed(world.enrolment)
    student.open("layouts.html", page)
    until(page, lambda: all_points(enrolment=world.enrolment, page__path="/article.html") == [(701, 1)])
    assert all_points(enrolment=world.classmate_enrolment) == []
    until(page, lambda: len(unsent(page)) == 1)  # the classmate's last moments


def test_a_long_outage_is_bounded_and_ends_with_all_state_sent_again(student):
    page = student.new_page()
    page.clock.install()
    network = Network(page)
    network.is_up = False
    student.open("article.html", page)
    for _ in range(16):
        page.evaluate(FLOOD, 3_000)
        page.clock.run_for(2_000)
    page.evaluate("document.querySelector('h1').textContent = 'Changed in the outage'")
    page.clock.run_for(4_000)

    network.requests.clear()
    page.evaluate(SET_HIDDEN, True)
    page.evaluate(SET_HIDDEN, False)
    assert page.evaluate("Object.values(localStorage).join().length") < 320_000
    until(page, lambda: network.requests)
    assert all(len(request.post_data) < 48 * 1024 for request in network.requests)

    network.is_up = True
    until(
        page, lambda: page.clock.run_for(2_000) or any(len(visit.blocks) == 17 for visit in stored_visits())
    )
    (visit,) = stored_visits()
    assert len(visit.known) > 1
    assert 30_000 < len(points(visit)) < 48_000


def test_a_still_reader_gets_heartbeats_but_not_when_hidden_or_long_gone(student):
    page = student.new_page()
    page.clock.install()
    network = Network(page)
    student.open("article.html", page)

    def visible_s():
        return sum(int((visit.visible[:, 1] - visit.visible[:, 0]).sum()) for visit in stored_visits()) / 1000

    page.clock.run_for(60_000)
    page.evaluate(SET_HIDDEN, True)
    page.clock.run_for(3_600_000)
    until(page, lambda: visible_s() >= 60)
    page.evaluate(SET_HIDDEN, False)
    page.clock.run_for(3_600_000)
    until(page, lambda: visible_s() >= 345)
    page.wait_for_timeout(300)

    assert visible_s() < 390
    sent = {batch for request in network.requests for batch in json.loads(request.post_data)["batches"]}
    heartbeats = [batch for batch in map(decode_batch, map(base64.b64decode, sent)) if not batch.tables]
    assert 30 < len(heartbeats) < 40


def test_recording_resumes_when_the_page_returns_from_the_back_forward_cache(student, browser):
    launch = functools.partial(
        browser.browser_type.launch, ignore_default_args=["--disable-back-forward-cache"]
    )
    student.browser = launch_chromium(SimpleNamespace(chromium=SimpleNamespace(launch=launch)))
    page = student.open("article.html")
    until(page, stored_visits)
    page.evaluate("addEventListener('pageshow', event => { window.wasCached = event.persisted; })")
    page.goto(student.host.url("dot.svg"))
    devtools = page.context.new_cdp_session(page)
    devtools.send("Runtime.evaluate", {"expression": "history.back()"})
    until(page, lambda: len(stored_visits()) == 2)

    assert devtools.send("Runtime.evaluate", {"expression": "wasCached"})["result"]["value"] is True
    first = stored_visits()[0]
    assert first.tables[Table.VISIBILITY][:, 1].tolist() == [1, 0]
    until(page, lambda: stored_visits()[1].blocks == first.blocks)
