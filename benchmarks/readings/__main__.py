"""A 300-page PDF on the real site: from upload to link, and from the link to a student's first page.

There is no peer. The PDF is made-up text printed by Chromium, unless --data names another.
"""

import argparse
import os
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import launch_chromium, report
from benchmarks.readings.samples import book
from benchmarks.site import running_site, scratch_database

PAGES = 300
OPENINGS = 5
# Element Timing tells when a picture was on the screen, in milliseconds from the start of navigation.
WATCH_FIRST_PAGE = """
new MutationObserver(() => document.querySelector("#page-1 > img")?.setAttribute("elementtiming", "first"))
  .observe(document, { childList: true, subtree: true });
window.shownMs = new Promise((resolve) =>
  new PerformanceObserver((list) => resolve(list.getEntries()[0].startTime)).observe({ type: "element" }));
"""


def signed_in(browser: Browser, link: str) -> Page:
    page = browser.new_context().new_page()
    page.goto(link)
    return page


def measure(browser: Browser, url: str, pdf: bytes) -> dict[str, object]:
    from django.conf import settings

    from readsense_site.courses.consent import record_choice
    from readsense_site.courses.members import create_course, enrol
    from readsense_site.courses.models import Purpose, Role
    from readsense_site.people.accounts import sign_in_link
    from readsense_site.people.models import User
    from readsense_site.readings.models import Version

    settings.SITE_URL = url
    instructor = User.objects.create_user("instructor@example.org", "Instructor", is_instructor=True)
    student = User.objects.create_user("student@example.org", "Student")
    course = create_course("Benchmark", instructor.person)
    record_choice(enrol(course, student.person, Role.STUDENT), Purpose.ACTIVITY, True)

    staff = signed_in(browser, sign_in_link(instructor))
    staff.goto(f"{url}/courses/{course.pk}/readings/")
    staff.get_by_label("File").set_input_files(
        {"name": "book.pdf", "mimeType": "application/pdf", "buffer": pdf}
    )
    start_s = time.perf_counter()
    staff.get_by_role("button", name="Add reading").click()
    link = staff.locator(".copyable code").inner_text(timeout=600_000)
    ready_s = time.perf_counter() - start_s
    staff.context.close()

    shown_ms = []
    for _ in range(OPENINGS):  # Each with a fresh cache
        reader = signed_in(browser, sign_in_link(student))
        reader.add_init_script(WATCH_FIRST_PAGE)
        reader.goto(link)
        shown_ms.append(reader.evaluate("shownMs"))
        reader.context.close()
    version = Version.objects.get()
    return {
        "pages": version.sheets,
        "blocks": len(version.block_ids),
        "words": version.words,
        "ready_s": round(ready_s, 1),
        "first_page_median_ms": round(statistics.median(shown_ms)),
        "first_page_worst_ms": round(max(shown_ms)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a PDF, or a folder whose largest PDF is used")
    data = parser.parse_args().data
    if data and data.is_dir():
        data = max(data.rglob("*.pdf"), key=lambda path: path.stat().st_size)
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running
    with scratch_database(), running_site() as site, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        report(measure(browser, site.url, data.read_bytes() if data else book(browser, PAGES)))


main()
