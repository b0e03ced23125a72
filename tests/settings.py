"""The real settings, on a scratch folder that servers started by tests share."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

os.environ["READSENSE_DATA_DIR"] = tempfile.mkdtemp(prefix="readsense-test-")
atexit.register(shutil.rmtree, os.environ["READSENSE_DATA_DIR"], ignore_errors=True)
# Browser tests query the database while Playwright's event loop is running.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# Test processes that run side by side must not share queues or rate limits.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and (redis_url := os.environ.get("REDIS_URL")):
    os.environ["REDIS_URL"] = urlsplit(redis_url)._replace(path=worker.removeprefix("gw")).geturl()

from readsense_site.settings import *  # noqa: E402, F403
from readsense_site.settings import DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
