"""The real settings, on a scratch folder that servers started by tests share."""

import atexit
import os
import shutil
import tempfile

os.environ["READSENSE_DATA_DIR"] = tempfile.mkdtemp(prefix="readsense-test-")
atexit.register(shutil.rmtree, os.environ["READSENSE_DATA_DIR"], ignore_errors=True)
# Browser tests query the database while Playwright's event loop is running.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from readsense_site.settings import *  # noqa: E402, F403
from readsense_site.settings import DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
