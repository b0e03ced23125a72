"""From a student's movement in Chromium to the instructor's open pages, beside a crowd and fNIRS."""

import asyncio
import contextlib
import json
import os
import random
import secrets
import threading
import time
from collections.abc import Iterator
from statistics import median
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from playwright.sync_api import Browser, sync_playwright
from playwright.sync_api import Page as Tab

from analytics.simulation.nirs import SimulatedStudy
from analytics.simulation.visits import Habit, simulate_visit
from analytics.visit.wire import encode_batch
from benchmarks.harness import launch_chromium
from benchmarks.ingest.students import BINARY, Crowd, frame
from benchmarks.pages import pool
from benchmarks.site import eventually, running_site
from readsense_site.courses import changes
from readsense_site.courses.consent import record_choice
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.groups import Group
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Course, Enrolment, Page, Purpose, Role
from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.nirs.models import Run
from readsense_site.nirs.planning import start_run
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import User
from readsense_site.tracking.tokens import issue_token

BATCH_S = 2  # As the snippet sends them
SETTLING_S = 10
MOVEMENTS = 8
NEWCOMERS, BETWEEN_NEWCOMERS_S = 3, 4
TIMEOUT_S = 120
TIMELINE_END_S = """() => {
    const { data, layout } = JSON.parse(document.querySelector("[data-chart=timeline] > script").textContent);
    const unit = layout.xaxis.title.text.startsWith("Minutes") ? 60 : 1;
    return unit * Math.max(...data.flatMap((trace) => trace.x));
}"""


def measure(readers: int, seed: int) -> dict[str, object]:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running
    course = Course.objects.get()
    page = course.pages.latest("pk")
    watched, *others = Group(course).sharing.order_by("pk")[:readers]
    study = pool.add_nirs_study(User.objects.get(is_researcher=True), SimulatedStudy(seed=seed))
    with running_site() as site, sync_playwright() as playwright:
        settings.SITE_URL = site.url
        eventually(lambda: not outbox.pending(changes.WARM_UP).exists(), timeout_s=300)
        browser = launch_chromium(playwright)
        staff = signed_in(browser, User.objects.get(is_instructor=True))
        with reading_crowd(page, others, seed) as crowd:
            keep_running(study)
            time.sleep(SETTLING_S)
            profile_s = profile_delays_s(browser, staff, watched, page, study)
            class_s = class_delays_s(browser, staff, page, study)
    return {
        "live_readers": len(crowd.students) + 1,
        "live_batches_refused": len(crowd.replies.refusals),
        "live_delay_s": round(max(profile_s), 2),
        "live_delay_median_s": round(median(profile_s), 2),
        "class_delay_s": round(max(class_s), 2),
    }


def keep_running(study: Study) -> None:
    runs = Run.objects.filter(study=study)
    if not runs.filter(state=Run.State.RUNNING).exists():
        start_run(study, seed=runs.count())  # Another seed, or the last run's work would be reused


@contextlib.contextmanager
def reading_crowd(page: Page, students: list[Enrolment], seed: int) -> Iterator[Crowd]:
    """Each sends the same simulated visit of a reader who follows the lines with the pointer."""
    blocks = [block.as_seen() for block in written_blocks(page)]
    batches = simulate_visit(blocks, Habit.CAREFUL, seed, [3] * len(blocks))
    frames = [frame(BINARY, encode_batch(batch)) for batch in batches]
    hellos = [
        json.dumps(
            {"token": issue_token(each), "visit": secrets.token_hex(16), "page": page.path, "age_ms": 0}
        )
        for each in students
    ]
    crowd, loop = Crowd(urlsplit(settings.SITE_URL).port or 80, settings.SITE_URL), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    asyncio.run_coroutine_threadsafe(crowd.connect([hello.encode() for hello in hellos]), loop).result()
    sending = asyncio.run_coroutine_threadsafe(crowd.send(frames, BATCH_S), loop)
    try:
        yield crowd
        if sending.done():
            raise RuntimeError(f"The crowd stopped reading too early: {sending.exception()}")
    finally:
        sending.cancel()
        loop.call_soon_threadsafe(crowd.leave)


def signed_in(browser: Browser, user: User) -> Tab:
    tab = browser.new_page(viewport={"width": 1280, "height": 850}, base_url=settings.SITE_URL)
    tab.set_default_timeout(1000 * TIMEOUT_S)
    tab.request.get(sign_in_link(user), max_redirects=0)
    return tab


def open_reading(browser: Browser, student: Enrolment, page: Page) -> Tab:
    tab = signed_in(browser, student.person.user)
    tab.goto(reverse("readings:read", args=[page.course_id, page.pk]))
    tab.get_by_role("button", name="ReadSense: Recording").wait_for()
    return tab


def move(tab: Tab) -> None:
    tab.mouse.move(random.uniform(400, 800), random.uniform(200, 400))


def profile_delays_s(
    browser: Browser, staff: Tab, student: Enrolment, page: Page, study: Study
) -> list[float]:
    """Until the timeline on the student's open profile reaches the moment of the movement."""
    staff.goto(reverse("dashboards:student", args=[page.course_id, student.pk]))
    earlier = student.visits.count()
    reader = open_reading(browser, student, page)
    eventually(lambda: student.visits.count() > earlier)
    opened_s = student.visits.latest("pk").started_at.timestamp()
    delays_s = []
    for _ in range(MOVEMENTS):
        keep_running(study)
        time.sleep(random.uniform(0, BATCH_S))  # At any point between two batches
        moved_s = time.time()
        # An earlier visit's timeline is longer than this one can be yet.
        while not moved_s < opened_s + staff.evaluate(TIMELINE_END_S) < time.time():
            if time.time() > moved_s + TIMEOUT_S:
                raise TimeoutError("The profile never showed the movement")
            move(reader)
            time.sleep(0.1)
        delays_s.append(time.time() - moved_s)
    reader.close()
    return delays_s


def class_delays_s(browser: Browser, staff: Tab, page: Page, study: Study) -> list[float]:
    """Until “Did they read it?”, the last class view to be rebuilt, has data of someone unwatched."""
    staff.goto(f"{reverse('dashboards:who_read', args=[page.course_id, page.pk])}?search=Newcomer")
    began_s, delays_s = time.monotonic(), list[float]()
    moved_s: dict[str, float] = {}
    while len(delays_s) < NEWCOMERS:
        keep_running(study)
        number, waited_s = len(moved_s) + len(delays_s), time.monotonic() - began_s
        if waited_s > TIMEOUT_S:
            raise TimeoutError("The class view never showed the newcomers")
        if number < NEWCOMERS and waited_s > number * BETWEEN_NEWCOMERS_S:
            user = User.objects.create_user(f"newcomer{number}@example.org", f"Newcomer {number}")
            record_choice(student := enrol(page.course, user.person, Role.STUDENT), Purpose.ACTIVITY, True)
            move(open_reading(browser, student, page))
            moved_s[str(user)] = time.monotonic()
        rows = staff.locator("tr:has(.share)").all_inner_texts()
        shown = [name for name in moved_s if any(name in row for row in rows)]
        delays_s += [time.monotonic() - moved_s.pop(name) for name in shown]
        time.sleep(0.2)
    return delays_s
