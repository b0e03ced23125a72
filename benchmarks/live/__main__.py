"""How long a student's action in the demo takes to show on the instructor's open pages, in Chromium."""

import argparse
import random
import sqlite3
import statistics
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import launch_chromium, report
from benchmarks.live.journey import move_until_shown, open_as
from benchmarks.site import eventually, running_site

CLICKS = 10
SHOWN_CLICKS = """() => Object.values(JSON.parse(document.querySelector("[data-layers] > script").textContent)
    .layers.clicks).flat().reduce((sum, cell) => sum + cell, 0)"""


def click_until_shown(instructor: Page, student: Page) -> float:
    before = instructor.evaluate(SHOWN_CLICKS)
    time.sleep(random.uniform(0, 2))  # At any point between two batches
    began_s = time.perf_counter()
    student.get_by_text("A cook does not drink").click()
    eventually(lambda: instructor.evaluate(SHOWN_CLICKS) > before + 0.01)
    return time.perf_counter() - began_s


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_known_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_site("--demo", READSENSE_DATA_DIR=folder) as site,
        sync_playwright() as playwright,
    ):
        database = sqlite3.connect(f"{folder}/readsense.sqlite3")
        eventually(lambda: not database.execute("SELECT 1 FROM jobs_job").fetchall(), timeout_s=300)
        browser = launch_chromium(playwright)
        instructor, student = (open_as(browser, site, role) for role in ("instructor", "student"))
        first_s = move_until_shown(instructor, student)
        instructor.get_by_role("link", name="Who was asked?", exact=True).last.click()
        instructor.locator("[data-layers]").wait_for(state="attached")
        delays_s = [click_until_shown(instructor, student) for _ in range(CLICKS)]
    figures = {
        "first_seen_s": first_s,
        "heat_map_median_s": statistics.median(delays_s),
        "heat_map_worst_s": max(delays_s),
    }
    report({name: round(value, 2) for name, value in figures.items()})


if __name__ == "__main__":
    main()
