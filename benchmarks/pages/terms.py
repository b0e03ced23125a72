"""Simulated terms on disk. Django holds one database, so each is opened in a process of its own."""

import contextlib
import importlib
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import connections

SEED = 20_270_419


def call_in(folder: Path, function: str, *arguments: object) -> Any:
    """Calls "module.function" of the benchmarks in a new process, whose site has its data in `folder`."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, folder, function, *arguments).result()


def _call(folder: Path, function: str, *arguments: object) -> Any:
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(READSENSE_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="readsense_site.settings")
    django.setup()
    call_command("migrate", verbosity=0)
    module, _, name = function.rpartition(".")
    try:
        return getattr(importlib.import_module(f"benchmarks.{module}"), name)(*arguments)
    except Exception as error:  # Django's own cannot be unpickled without Django set up
        raise RuntimeError(f"{function} failed") from error
    finally:
        connections.close_all()


@contextlib.contextmanager
def term_of(students: int, home: Path, seed: int) -> Iterator[Path]:
    """A copy to use up. The term is built in `home` unless it is there already."""
    pool = built(home / f"pool-{seed}", None, "pages.pool.build", seed)
    term = built(home / f"{students}-students-{seed}", pool, "pages.growing.grow", students, seed + students)
    with tempfile.TemporaryDirectory(dir=home) as folder:
        shutil.copytree(term, folder, dirs_exist_ok=True)
        os.sync()  # Or the first timed write would wait for the copy to reach the disk
        yield Path(folder)


def built(folder: Path, start: Path | None, function: str, *arguments: object) -> Path:
    if not folder.exists():
        began_s, draft = time.perf_counter(), folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        if start:
            shutil.copytree(start, draft)
        call_in(draft, function, *arguments)
        draft.rename(folder)
        print(f"Built {folder.name} (simulated) in {time.perf_counter() - began_s:.0f} s", file=sys.stderr)
    return folder
