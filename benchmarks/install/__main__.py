"""Installs the last commit from a wheel and from a git URL, and does the main job with each.

Each gets a new environment and home folder outside the checkout, with no Node on its path.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Playwright, sync_playwright

from benchmarks.harness import ROOT, argument_parser, launch_chromium, report
from benchmarks.journey import move_until_shown, open_as
from benchmarks.site import serving
from benchmarks.webcam.still_camera import StillCamera

GIT_URL = f"git+{ROOT.as_uri()}"


def main() -> None:
    face = argument_parser(__doc__, "browser/face/astronaut.png").parse_args().data
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        camera = StillCamera(folder / "face.y4m", Image.open(face).convert("RGB"))
        run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, GIT_URL])
        (wheel,) = folder.glob("*.whl")
        figures: dict[str, object] = {"wheel_mb": round(wheel.stat().st_size / 1e6, 1)}
        for name, source in {"wheel": str(wheel), "git": GIT_URL}.items():
            figures[name] = install_and_use(source, folder / name, playwright, camera)
            print(name, figures[name], file=sys.stderr)
    report(figures)


def install_and_use(source: str, home: Path, playwright: Playwright, camera: StillCamera) -> dict[str, float]:
    run([sys.executable, "-m", "venv", str(home / "venv")])
    path = f"{home / 'venv/bin'}{os.pathsep}{tools_without_node(home / 'tools')}"
    began_s = time.perf_counter()
    run(["pip", "install", "--quiet", source], env={**os.environ, "PATH": path})
    seconds = {"install_s": time.perf_counter() - began_s}
    for start in ("first_start_s", "second_start_s"):
        began_s = time.perf_counter()
        with serving(["readsense", "serve", "--demo"], home, {"HOME": str(home), "PATH": path}) as site:
            seconds[start] = time.perf_counter() - began_s
            if start == "first_start_s":
                with launch_chromium(playwright, "--use-fake-ui-for-media-stream", *camera.flags) as browser:
                    instructor, student = (open_as(browser, site, role) for role in ("instructor", "student"))
                    seconds["movement_to_dashboard_s"] = move_until_shown(instructor, student)
                    began_s = time.perf_counter()
                    student.get_by_role("button", name="Use my camera").click()
                    # Seating advice is given only once the model has found a face.
                    student.get_by_text("You are well placed").or_(
                        student.get_by_text("Move a little")
                    ).wait_for()
                    seconds["face_found_s"] = time.perf_counter() - began_s
    return {name: round(value, 1) for name, value in seconds.items()}


def tools_without_node(folder: Path) -> Path:
    """Links to what an install from git needs, since Node usually shares their folder."""
    folder.mkdir()
    for name in ("git", "sh", "env"):
        (folder / name).symlink_to(shutil.which(name) or name)
    return folder


def run(command: list[str], env: dict[str, str] | None = None) -> None:
    subprocess.run(command, env=env, check=True, stdout=sys.stderr)


if __name__ == "__main__":
    main()
