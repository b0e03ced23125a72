"""What a newcomer does with the demo: read as the student while watching as the instructor."""

import re
import time

from playwright.sync_api import Browser, Page

from benchmarks.site import RunningSite

TIMEOUT_MS = 120_000


def open_as(browser: Browser, site: RunningSite, role: str) -> Page:
    tab = browser.new_context(viewport={"width": 1280, "height": 850}).new_page()
    tab.set_default_timeout(TIMEOUT_MS)
    tab.goto(re.findall(rf"{role}: +(\S+)", site.banner)[0])
    return tab


def move_until_shown(instructor: Page, student: Page) -> float:
    """The seconds from the student's first movement until the course overview lists them as a reader."""
    for tab in (instructor, student):
        tab.get_by_role("link", name="Demo: ").click()
    student.get_by_role("link", name="Who was asked?").first.click()
    student.get_by_role("button", name="Agree", exact=True).click()
    student.get_by_role("button", name="ReadSense: Recording").wait_for()
    began_s = time.perf_counter()
    student.mouse.move(500, 250)
    student.mouse.move(800, 260, steps=20)
    instructor.get_by_role("link", name="Demo Student").first.wait_for()
    return time.perf_counter() - began_s
