"""A simulated study from upload to report, through the real site's API, workers and database."""

import json
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import psutil

from analytics.simulation.nirs import END, PLANTED_CHANNEL, START, SimulatedStudy
from benchmarks.site import running_site, scratch_database

PAPERS_SIZE = SimulatedStudy(people=15, trials=30, channels=20)
SMALL = SimulatedStudy(people=4, trials=10, channels=4)
POLL_S = 0.5
TIMEOUT_S = 3600


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token

    def send(self, method: str, path: str, body: bytes | None = None, kind: str = "application/json") -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        with urllib.request.urlopen(
            urllib.request.Request(self.url + path, body, headers, method=method)
        ) as answer:
            return json.load(answer)

    def json(self, method: str, path: str, **fields: Any) -> Any:
        return self.send(method, path, json.dumps(fields).encode())

    def upload(self, path: str, field: str, file: Path) -> Any:
        from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

        with file.open("rb") as content:
            return self.send("POST", path, encode_multipart(BOUNDARY, {field: content}), MULTIPART_CONTENT)


def whole_study(simulation: SimulatedStudy) -> dict[str, Any]:
    """Labelled by the answers, so that every trial is used. A second run shows what reuse saves."""
    with scratch_database(), tempfile.TemporaryDirectory() as folder, running_site() as site:
        from readsense_site.people.api_tokens import replace_api_token
        from readsense_site.people.models import User

        recordings, answers = simulation.write(Path(folder))
        researcher = User.objects.create_user("researcher@example.org", "Researcher", is_researcher=True)
        client = Client(site.url, replace_api_token(researcher))
        workers, peak_mb = site.children("worker", "long"), 0.0

        def wait(path: str, is_busy: Any) -> Any:
            nonlocal peak_mb
            while is_busy(found := client.send("GET", path)):
                if time.monotonic() - start_s > TIMEOUT_S:
                    raise TimeoutError(f"{path} is still busy")
                peak_mb = max(peak_mb, *map(_peak_mb, workers))
                time.sleep(POLL_S)
            return found

        def run(**settings: Any) -> Any:
            number = client.json("POST", f"{study}nirs/runs/", labeling="answer", **settings)["number"]
            found = wait(f"{study}nirs/runs/{number}/", lambda one: one["state"] == "running")
            if found["state"] != "done":
                raise RuntimeError(found["message"])
            return found["report"]

        start_s = time.monotonic()
        study = f"/api/studies/{client.json('POST', '/api/studies/', title='Simulated')['id']}/"
        for recording in recordings:
            client.upload(f"{study}uploads/", "files", recording)
        wait(study, lambda one: one["progress"]["is_busy"])
        client.json("PATCH", f"{study}nirs/settings/", start_markers=[START], end_marker=END)
        wait(study, lambda one: one["progress"]["is_busy"])
        client.upload(f"{study}nirs/answers/", "file", answers)
        imported_s = time.monotonic()
        report = run()
        reported_s, cpu_s = time.monotonic(), sum(sum(worker.cpu_times()[:2]) for worker in workers)
        run(chromophores=["hbr"], imfs=[3], symbols=[6])
        return {
            "study_trials": report["trials"],
            "study_channels": len(report["figures"]["channels"]),
            "study_import_s": imported_s - start_s,
            "study_s": reported_s - start_s,
            "study_workers": len(workers),
            "study_worker_cpu_s": cpu_s,
            "study_worker_peak_mb": peak_mb,
            "study_one_view_rerun_s": time.monotonic() - reported_s,
            "study_accuracy": report["figures"]["accuracy"],
            "study_has_signal": report["has_signal"],
            "study_found_planted_channel": simulation.pairs[PLANTED_CHANNEL]
            in report["figures"]["final"]["channels"],
        }


def _peak_mb(process: psutil.Process) -> float:
    """The high-water mark where Linux keeps one, and otherwise the size now."""
    if (status := Path(f"/proc/{process.pid}/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return process.memory_info().rss / 2**20
