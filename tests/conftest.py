import os
import time
from urllib.parse import urlsplit

import pytest
from django.core.cache import cache
from django.db import connection
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright

from benchmarks.harness import REAL_DATA, launch_chromium
from benchmarks.site import eventually, running_site
from readsense_site.jobs.models import Job
from readsense_site.tracking.rates import allowance_of
from tests.world import make_world

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        skip_outside_ci("needs the real recordings: set READSENSE_TEST_DATA to their folder")
    return REAL_DATA


# Not per session: Playwright keeps an event loop running, in which no other can start.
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


@pytest.fixture
def world(db):
    """With `site`, rows are really committed, so that its processes see them."""
    cache.clear()
    allowance_of.cache_clear()
    return make_world()


@pytest.fixture(scope="module")
def site_processes(django_db_setup):
    environment = {}
    if url := os.environ.get("DATABASE_URL"):
        environment["DATABASE_URL"] = urlsplit(url)._replace(path=connection.settings_dict["NAME"]).geturl()
    with running_site(**environment) as running:
        yield running


@pytest.fixture
def site(site_processes, transactional_db, settings):
    """The real server and workers on the test database, at `site.url`."""
    settings.SITE_URL = site_processes.url
    yield site_processes

    def workers_are_idle():
        Job.objects.filter(lease_until_s__lt=time.time()).delete()
        return not Job.objects.exists()

    # Emptying PostgreSQL's tables under a running job can deadlock.
    eventually(workers_are_idle, timeout_s=120)


@pytest.fixture(scope="session")
def django_db_modify_db_settings_xdist_suffix():
    """Each test process has a data folder of its own, where its servers expect SQLite's usual file name."""
    if connection.vendor != "sqlite":
        connection.settings_dict["TEST"]["NAME"] = f"test_readsense_{os.getpid()}"


@pytest.fixture
def remote_files(settings):
    """By name, the contents of a file storage that has no local paths."""
    backend = {"BACKEND": "tests.stored_sites.RemoteStorage", "OPTIONS": {"files": (files := {})}}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    return files


@pytest.fixture
def empty_site(transactional_db, remote_files, settings, tmp_path):
    """To restore into. Other tests' servers keep their secret key."""
    settings.SECRET_KEY_FILE = tmp_path / "secret_key"
