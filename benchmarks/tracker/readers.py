"""A course on the real server, whose readers each get a browser of their own."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import launch_chromium
from benchmarks.tracker.pages import CourseSite, course_site, snippet_tag
from readsense_site.courses.consent import record_choice
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Enrolment, Purpose, Role
from readsense_site.people.models import Person
from readsense_site.tracking.tokens import issue_token

LAST_DELIVERY_MS = 3_000


@dataclass
class Reader:
    """A student who has agreed, at a site whose tag names them."""

    host: CourseSite
    enrolment: Enrolment

    def batches(self) -> list[bytes]:
        """Their one visit, as the server stored it. Django answers only once the window is closed."""
        return self.enrolment.visits.get().raw_batches()


@contextlib.contextmanager
def new_reader(server_url: str, pages: Path) -> Iterator[Reader]:
    with course_site(pages) as host:
        course = create_course("Benchmark", Person.objects.create())
        course.sites.create(origin=host.origin)
        enrolment = enrol(course, Person.objects.create(), Role.STUDENT)
        record_choice(enrolment, Purpose.ACTIVITY, True)
        host.tag = snippet_tag(server_url, course.key, token=issue_token(enrolment))
        yield Reader(host, enrolment)


@contextlib.contextmanager
def new_window(width: int, height: int) -> Iterator[Page]:
    """May be used in any thread."""
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": width, "height": height})
        yield page
        page.goto("about:blank")
        page.wait_for_timeout(LAST_DELIVERY_MS)


def wait_until_recording(page: Page) -> None:
    page.get_by_role("button", name="ReadSense: Recording").wait_for()
