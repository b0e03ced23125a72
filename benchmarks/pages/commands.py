"""Starting the site, and each `readsense` command, as a user's shell runs them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from django.conf import settings
from django.core.management import get_commands

from benchmarks.harness import ROOT
from benchmarks.pages import inputs
from benchmarks.site import serving

REPEATS = 2


def time_starts() -> dict[str, float]:
    """Until /healthz answers. The first start makes the demo, and installs whatever is missing."""
    times_s = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("first_start_s", "second_start_s"):
            began_s = time.perf_counter()
            with serving([str(ROOT / "scripts/start")], ROOT, {**os.environ, "READSENSE_DATA_DIR": folder}):
                times_s[name] = round(time.perf_counter() - began_s, 2)
    return times_s


def time_commands(seed: int) -> dict[str, float]:
    """The better of two runs, in seconds. Any other command is timed as far as its `--help`."""
    files = inputs.simulated_files(folder := settings.DATA_DIR, seed)
    examples = [
        *(["inspect", name] for name in sorted(files)),
        *(["indicators", f"{size}.asc"] for size in ("small", "large")),
        ["adduser", "user{}@example.org", "--instructor"],
        ["migrate"],
        ["inventory"],
    ]
    ours = {name for name, app in get_commands().items() if app.startswith("readsense_site")}
    examples += [[name, "--help"] for name in sorted(ours - {words[0] for words in examples})]
    return {
        " ".join(words).format(""): min(
            run_s([word.format(n) for word in words], folder) for n in range(REPEATS)
        )
        for words in examples
    }


def time_upkeep(with_recompute: bool) -> dict[str, float]:
    """On a term, once each."""
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR.parent) as name:
        folder = Path(name)
        times_s = {
            "backup": run_s(["backup", "site.zip"], folder),
            "restore": run_s(["restore", "site.zip"], folder, READSENSE_DATA_DIR=str(folder / "restored")),
        }
        return times_s | ({"recompute": run_s(["recompute"], folder)} if with_recompute else {})


def run_s(words: list[str], folder: Path, **environment: str) -> float:
    command, began_s = [sys.executable, str(ROOT / "manage.py"), *words], time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began_s
