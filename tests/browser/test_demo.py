"""The demo, as a newcomer meets it, and then every page that its links do not reach."""

import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.template.loader import render_to_string
from django.test import Client
from django.urls import resolve, reverse
from playwright.sync_api import expect

from benchmarks.journey import move_until_shown, open_as
from benchmarks.pages.routes import all_routes
from benchmarks.site import eventually, running_site
from tests.browser.accessibility import faults, routes_checked_on_journeys
from tests.site.test_permissions import TABLES

# So that the last test stays last, where it has least to do: tests with no database would run after it.
pytestmark = pytest.mark.django_db

PHONE = {"width": 390, "height": 800}
ROUTES = dict(all_routes())
OWN_LINKS = "[...document.links].filter((a) => a.origin === origin).map((a) => a.pathname)"
NOT_OURS = {"api_docs", "courses:snapshot_document"}  # Swagger's page, and a copy of a course's
ONLY_REDIRECT = {"dashboards:home", "people:sign_in_by_link", "readings:enter", "nirs:run"}
NOT_PAGES = {"study_models:file", "openid_connect_login", "openid_connect_callback"}
# allauth has these routes, but one-time codes are switched off.
UNUSED = {name for name in ROUTES if re.fullmatch("account_.*_code", name)}
PAGES_OF_NO_ROUTE = ["403", "403_csrf", "404", "405", "500", "503", "web/refused", "privacy/expired"]
PAGES_OF_NO_ROUTE += ["rosters/link_sent", "people/leaving", "people/not_signed_in"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("demo"))
    with running_site("--demo", READSENSE_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="") as site:
        yield site


@pytest.fixture(scope="module")
def checked():
    """The route of each kind of page that has been checked. A kind is a path without its ids."""
    return {}


class Inspector:
    """Opens pages at phone width, and collects what is wrong with them."""

    def __init__(self, tab, site):
        self.tab, self.site, self.faults = tab, site, []
        tab.set_viewport_size(PHONE)
        tab.on("console", lambda message: message.type == "error" and self.note(message.text))
        tab.on("pageerror", lambda error: self.note(error.message))

    def note(self, fault):
        self.faults.append((self.tab.url, fault))

    def open(self, path):
        self.tab.goto(self.site.url + path)
        for chart in self.tab.locator("[data-chart=space]").all():
            chart.scroll_into_view_if_needed()
        expect(self.tab.locator("[data-chart]:not(:has(.main-svg))")).to_have_count(0, timeout=60_000)
        for fault in faults(self.tab):
            self.note(fault)

    def show(self, name, html):
        """A page made in this process. The site serves only its scripts and styles."""
        self.tab.unroute_all()
        self.tab.route(
            re.compile("/(courses/|studies/|pictures/|tracker.js)"), lambda route: route.fulfill(body="")
        )
        self.tab.route("**/shown/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        self.open(f"/shown/{name}")


def test_a_students_movement_appears_on_the_open_dashboard(demo, browser):
    instructor, student = (open_as(browser, demo, role) for role in ("instructor", "student"))
    move_until_shown(instructor, student)
    expect(instructor.get_by_text("Includes simulated students")).to_be_visible()
    for tab in (instructor, student):
        tab.context.close()


@pytest.mark.parametrize("role", ["instructor", "student", "researcher", "administrator"])
def test_one_page_of_each_kind_loads_cleanly_fits_a_phone_and_is_accessible(demo, browser, checked, role):
    tab = open_as(browser, demo, role)
    if role == "instructor":
        eventually(
            lambda: tab.request.get(f"{demo.url}/api/courses/1/").json()["readers"] >= 37, timeout_s=180
        )
    inspector, found, visited = Inspector(tab, demo), {"/": "/"}, set()
    while kind := next((kind for kind in found if kind not in visited), None):
        visited.add(kind)
        route = resolve(found[kind]).view_name
        # A student sees other things than staff do at the same addresses.
        if kind in checked and kind != "/" and not (role == "student" and route.startswith("dashboards:")):
            continue
        response = tab.request.get(demo.url + found[kind])
        assert response.ok, found[kind]
        if "text/html" in response.headers["content-type"] and route not in NOT_OURS:
            inspector.open(found[kind])
            checked[kind] = resolve(tab.evaluate("location.pathname")).view_name
            for path in tab.evaluate(OWN_LINKS):
                found.setdefault(re.sub(r"\d+", "N", path), path)
    tab.context.close()
    assert inspector.faults == []
    assert len(visited) >= 6


def account_arguments(world):
    world.stranger.set_password("long and unusual")
    world.stranger.save()
    return {"uidb36": "0", "key": "used"}


# Like a permission table, for allauth's pages. Some need a password, and one needs there to be none.
ACCOUNT_PAGES = SimpleNamespace(
    ALLOWED={name: {"nobody", "stranger", "student"} for name in ROUTES if name.startswith("account_")},
    arguments=account_arguments,
)


def example_replies(world, names):
    """To a GET of each route by each role that may use it, with the examples of its permission table."""
    replies = {}
    for table in [*TABLES.values(), ACCOUNT_PAGES]:
        with transaction.atomic():
            arguments = table.arguments(world)
            for name in names & set(table.ALLOWED):
                path = reverse(name, kwargs={key: arguments[key] for key in ROUTES[name]})
                path += getattr(table, "QUERIES", {}).get(name, "").format(**arguments)
                for role in sorted(table.ALLOWED[name]):
                    client = Client()
                    if role != "nobody":
                        client.force_login(getattr(world, role))
                    replies.setdefault(name, []).append(reply := client.get(path))
                    if reply.status_code in (200, 405):
                        break
            transaction.set_rollback(True)
    connection.close()
    return replies


def is_page(reply):
    return reply.status_code != 405 and "text/html" in reply["Content-Type"]


@pytest.mark.django_db(transaction=True)
def test_every_other_page_of_the_url_resolver_is_checked_too(demo, browser, checked, world):
    left = set(ROUTES) - {*checked.values(), *routes_checked_on_journeys()}
    left -= NOT_OURS | ONLY_REDIRECT | NOT_PAGES | UNUSED
    # Django's client cannot run beside Playwright's event loop.
    with ThreadPoolExecutor() as thread:
        replies = thread.submit(example_replies, world, left).result()
    inspector = Inspector(browser.new_page(), demo)
    for name, (*_, reply) in replies.items():
        if is_page(reply) and reply.status_code == 200:
            inspector.show(name, reply.text)
        if not is_page(reply) or reply.status_code == 200:
            left.remove(name)
    for template in PAGES_OF_NO_ROUTE:
        inspector.show(template.replace("/", "-"), render_to_string(f"{template}.html"))
    inspector.tab.context.close()
    assert inspector.faults == []
    assert sorted(left) == [], "No test has checked the pages of these routes"
