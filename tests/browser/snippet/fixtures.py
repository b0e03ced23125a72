"""A reader at a course site that carries the snippet, with the real server behind it.

Test modules both import this and name it in `pytest_plugins`, hence PYTEST_DONT_REWRITE.
"""

from dataclasses import dataclass, field
from pathlib import Path

import pytest
from playwright.sync_api import Browser, BrowserContext, Page

from analytics.visit import Visit
from analytics.visit.wire import Table
from benchmarks.site import eventually
from benchmarks.tracker.pages import CourseSite, course_site, snippet_tag
from readsense_site.courses.models import Course
from readsense_site.tracking import models
from readsense_site.tracking.tokens import issue_token
from tests.world import agree

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@dataclass
class Reader:
    browser: Browser
    host: CourseSite
    server_url: str
    course: Course
    contexts: list[BrowserContext] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def embed(self, enrolment=None, **data):
        """Sets the site's tag. With an enrolment, the page names that reader."""
        if enrolment:
            data["token"] = issue_token(enrolment)
        self.host.tag = snippet_tag(self.server_url, self.course.key, **data)

    def new_page(self, **options) -> Page:
        context = self.browser.new_context(**{"viewport": {"width": 1000, "height": 700}, **options})
        context.set_default_timeout(30_000)
        context.on("weberror", lambda fault: self.errors.append(fault.error.message))
        self.contexts.append(context)
        return context.new_page()

    def open(self, name, page=None, badge="ReadSense: Recording", **options) -> Page:
        page = page or self.new_page(**options)
        page.goto(self.host.url(name))
        button(page, badge).wait_for()
        return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def until(page, probe):
    """Keeps Playwright turning, since routes and events are served only while it does."""
    return eventually(lambda: page.wait_for_timeout(1) or probe(), timeout_s=30)


def stored_visits(**filters) -> list[Visit]:
    rows = models.Visit.objects.filter(**filters).order_by("started_at")
    return [Visit.from_batches(batches) for row in rows if (batches := row.raw_batches())]


def points(visit, table=Table.MOUSE):
    return [(x, y) for _, x, y in visit.tables[table].tolist()]


def all_points(**filters):
    return [point for visit in stored_visits(**filters) for point in points(visit)]


def leave(page, count=1) -> list[Visit]:
    """Leaves the page, and returns the visits once all have arrived whole."""

    def whole_visits():
        visits = stored_visits()
        whole = [
            visit
            for visit in visits
            if len(visit.known) == 1
            and visit.tables[Table.VISIBILITY][:, 1].tolist()[::-1][:1] == [0]
            and visit.known[0, 0] == 0
        ]
        return len(whole) == len(visits) >= count and whole

    page.goto("about:blank")
    return until(page, whole_visits)


@pytest.fixture
def reader(browser, site, world):
    """A visitor whom the page does not name."""
    with course_site(Path(__file__).parent / "pages") as host:
        world.course.sites.create(origin=host.origin)
        reader = Reader(browser, host, site.url, world.course)
        reader.embed()
        yield reader
        for context in reader.contexts:
            context.close()
    assert not reader.errors, reader.errors


@pytest.fixture
def student(reader, world):
    """A student who has agreed, and whom the page names."""
    reader.embed(agree(world.enrolment))
    return reader
