"""Runs the real site, for benchmarks and browser tests."""

import contextlib
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks.harness import ROOT

Result = TypeVar("Result")


@dataclass
class RunningSite:
    url: str
    banner: str
    supervisor: psutil.Process

    def children(self, *command: str) -> list[psutil.Process]:
        """For example, `children("worker", "live")`."""
        found = []
        for child in self.supervisor.children():
            with contextlib.suppress(psutil.NoSuchProcess):  # Just killed
                if child.cmdline()[3:][: len(command)] == [*command]:
                    found.append(child)
        return found


def running_site(*options: str, **environment: str) -> contextlib.AbstractContextManager[RunningSite]:
    """This checkout's `readsense serve`."""
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "readsense_site.settings", **environment}
    return serving([sys.executable, "manage.py", "serve", *options], ROOT, environment)


@contextlib.contextmanager
def serving(serve: list[str], folder: Path, environment: dict[str, str]) -> Iterator[RunningSite]:
    """A `serve` command on a free loopback port, stopped with Ctrl-C."""
    command = [*serve, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            banner = ""
            for line in process.stdout or ():
                banner += line
                if "Ctrl-C" in line:
                    break
            url = re.search(r"http://[\d.:]+", banner)
            if url is None:
                raise RuntimeError(f"The site did not start: {banner}")
            urllib.request.urlopen(f"{url[0]}/healthz", timeout=120).close()
            yield RunningSite(url[0], banner, psutil.Process(process.pid))
        finally:
            process.send_signal(signal.SIGINT)


@contextlib.contextmanager
def scratch_database(
    parent: Path | None = None, database_url: str = "", redis_url: str = ""
) -> Iterator[None]:
    """Sets Django up in this process on an empty, migrated site, which `running_site` then shares."""
    import django
    from django.core.management import call_command

    with tempfile.TemporaryDirectory(dir=parent) as folder:
        if database_url:
            os.environ.update(DATABASE_URL=database_url, REDIS_URL=redis_url)
        os.environ.update(READSENSE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="readsense_site.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def in_own_process(work: Callable[..., Result], *arguments: object) -> Result:
    """Django can be set up only once in a process, and so on only one database."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def eventually(probe: Callable[[], Result], timeout_s: float = 60) -> Result:
    """The first true value that `probe` gives."""
    deadline_s = time.monotonic() + timeout_s
    while not (result := probe()):
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"Still false after {timeout_s} s")
        time.sleep(0.1)
    return result
