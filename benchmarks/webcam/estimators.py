"""Runs our estimator and WebGazer in Chromium, on the same frames."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import ROOT, launch_chromium, npm_peer

SCREEN_PX = np.array([1920, 1080])
CAMERA_PX = [960, 0]  # as in the product: the middle of the screen's top edge
PHASES = ("still", "moved")
LIVE_MS = 10_000


class OpenFiles(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(OpenFiles, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def lay_out_site(site: Path, data: Path, first_head: Path) -> None:
    subprocess.run(["npm", "run", "--silent", "build"], cwd=ROOT, check=True)
    bundle = ["npx", "esbuild", "benchmarks/webcam/page.ts", "--bundle", f"--outfile={site / 'page.js'}"]
    subprocess.run([*bundle, "--log-level=error"], cwd=ROOT, check=True)
    for name in ("webgazer.js", "mediapipe"):
        (site / name).symlink_to(npm_peer("webgazer", "3.5.3") / "dist" / name)
    (site / "data").symlink_to(data.resolve())
    (site / "ours.html").write_text('<script src="page.js"></script>')
    (site / "peer.html").write_text("<body><script src=webgazer.js></script><script src=page.js></script>")
    stills = [frame["file"] for frame in truth(first_head) if frame["phase"] == "still"]
    (site / "camera.mjpeg").write_bytes(b"".join((first_head / name).read_bytes() for name in stills))


def truth(head: Path) -> list[dict[str, Any]]:
    return json.loads((head / "truth.json").read_text())


def errors_px(page: Page, head: Path, built_url: str | None) -> dict[str, float]:
    """Mean error per phase. A frame with no estimate counts as a guess at the middle of the screen."""
    frames = [
        {
            "url": f"data/{head.name}/{frame['file']}",
            "target": (SCREEN_PX * [frame["u"], frame["v"]]).tolist(),
            "calibration": frame["phase"] == "calibration",
            "phase": frame["phase"],
        }
        for frame in truth(head)
    ]
    points = page.evaluate("values => estimate(...values)", [frames, CAMERA_PX, built_url])
    tested = [frame for frame in frames if not frame["calibration"]]
    guesses = np.array([point or SCREEN_PX / 2 for point in points])
    errors = np.hypot(*(guesses - [frame["target"] for frame in tested]).T)
    phases = np.array([frame["phase"] for frame in tested])
    return {f"{phase}_px": errors[phases == phase].mean() for phase in PHASES} | {
        "missed": points.count(None)
    }


def compare(data: Path) -> dict[str, float]:
    heads = sorted(path.parent for path in data.glob("*/truth.json"))
    if not heads:
        raise SystemExit(f"{data} holds no folder with a truth.json.")
    with (
        TemporaryDirectory() as folder,
        serve(site := Path(folder)) as site_url,
        serve(ROOT / "static") as static_url,  # another origin than the page's, as on a course site
        sync_playwright() as playwright,
    ):
        lay_out_site(site, data, heads[0])
        browser = launch_chromium(
            playwright,
            "--disable-gpu",
            "--enable-unsafe-swiftshader",
            "--use-fake-ui-for-media-stream",
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-video-capture={site / 'camera.mjpeg'}",
        )
        page = browser.new_page(viewport={"width": int(SCREEN_PX[0]), "height": int(SCREEN_PX[1])})
        rows = []
        for head in heads:
            page.goto(site_url + "ours.html")
            row = errors_px(page, head, static_url + "built/")
            if head == heads[0]:
                live = page.evaluate("ms => live(ms)", LIVE_MS)
            page.goto(site_url + "peer.html")
            row |= {f"peer_{name}": value for name, value in errors_px(page, head, None).items()}
            print(head.name, *(f"{name} {value:.0f}" for name, value in row.items()), sep="  ", flush=True)
            rows.append(row)
    figures = {name: round(float(np.mean([row[name] for row in rows])), 1) for name in rows[0]}
    return figures | {"fps": round(live["fps"], 1), "long_tasks": len(live["longTasksMs"])}
