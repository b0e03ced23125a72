import os

import pytest
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright

from benchmarks.harness import REAL_DATA, launch_chromium

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        skip_outside_ci("needs the real recordings: set READSENSE_TEST_DATA to their folder")
    return REAL_DATA


# Not per session: Playwright keeps an event loop running, in which Django refuses to query.
@pytest.fixture(scope="module")
def launch_browser():
    """Starts Chromium with the given command-line flags."""
    with sync_playwright() as playwright:

        def launch(*flags):
            try:
                return launch_chromium(playwright, *flags)
            except Error as error:
                skip_outside_ci(f"needs Chromium on PATH or in READSENSE_CHROMIUM: {error.message[:200]}")

        yield launch


@pytest.fixture(scope="module")
def browser(launch_browser):
    return launch_browser()
