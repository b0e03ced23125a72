"""What all benchmarks and browser tests share: real data, peers, a browser and the closing line."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from playwright.sync_api import Browser, Playwright

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = Path(os.environ.get("READSENSE_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
PEERS = ROOT / ".cache" / "peers"


def argument_parser(description: str | None, default_data: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=REAL_DATA / default_data, help="default: %(default)s")
    return parser


def python_peer(*requirements: str) -> Path:
    """An interpreter with these packages, kept apart since peers have other pins and licences than ours."""
    home = PEERS / "+".join(requirements)
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *requirements], check=True, stdout=sys.stderr)
        (home / "ready").touch()
    return home / "bin/python"


def npm_peer(name: str, version: str) -> Path:
    """The folder of an npm package, installed outside our own node_modules."""
    home = PEERS / f"{name}@{version}"
    package = home / "node_modules" / name
    if not package.exists():
        home.mkdir(parents=True, exist_ok=True)
        command = ["npm", "install", "--silent", "--ignore-scripts", f"--prefix={home}", f"{name}@{version}"]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return package


def chromium_path() -> str | None:
    """The browser named by READSENSE_CHROMIUM, else one on PATH, else None for Playwright's own."""
    names = [os.environ.get("READSENSE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright: Playwright, *flags: str) -> Browser:
    return playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-quic", *flags])


def report(figures: Mapping[str, object]) -> None:
    print(json.dumps(figures))
