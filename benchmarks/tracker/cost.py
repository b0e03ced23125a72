"""Bytes and main-thread time of the snippet and of clarity-js, on the same replay at the same moment."""

import gzip
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page

from analytics.visit import Visit
from analytics.visit.wire import Table, decode_batch, encode_batch
from benchmarks.tracker.pages import course_site
from benchmarks.tracker.readers import new_reader, new_window
from benchmarks.tracker.replay import WINDOW, Step, replay

GEOMETRY = (Table.FRAMES, Table.BLOCKS, Table.BOXES, Table.LINES)
CLARITY_TAG = (
    '<script async src="/clarity.js" '
    """onload="clarity('start', {projectId: 'bench', upload: '/collect'})"></script>"""
)
# Waiting by the clock, since a look at the page would itself run script.
START_UP_S = 4


def main_thread_ms(page: Page, url: str, steps: list[Step]) -> Counter[str]:
    """CPU time from before the page loads until the replay ends."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(url)
    time.sleep(START_UP_S)
    replay(page, steps)
    time.sleep(1)
    seconds = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    return Counter(
        script_ms=round(1000 * seconds["ScriptDuration"]), task_ms=round(1000 * seconds["TaskDuration"])
    )


def bare_cost(path: Path, steps: list[Step]) -> Counter[str]:
    with course_site(path.parent) as host, new_window(*WINDOW) as page:
        return main_thread_ms(page, host.url(path.name), steps)


def snippet_cost(server_url: str, path: Path, steps: list[Step]) -> Counter[str]:
    with new_reader(server_url, path.parent) as reader, new_window(*WINDOW) as page:
        cost = main_thread_ms(page, reader.host.url(path.name), steps)
    batches = reader.batches()
    for data in batches:
        batch = decode_batch(data)
        rest = {table: rows for table, rows in batch.tables.items() if table not in GEOMETRY}
        geometry_bytes = len(encode_batch(batch)) - len(encode_batch(replace(batch, tables=rest, strings=())))
        cost.update(sample_bytes=len(data) - geometry_bytes, page_bytes=geometry_bytes)
    recorded = Counter((x, y) for _, x, y in Visit.from_batches(batches).tables[Table.MOUSE].tolist())
    moves = Counter((step.x, step.y) for step in steps if step.kind == "mousemove")
    cost.update(moves=moves.total(), moves_kept=(moves & recorded).total())
    return cost


def clarity_cost(script: Path, path: Path, steps: list[Step]) -> Counter[str]:
    with course_site(path.parent) as host, new_window(*WINDOW) as page:
        host.files["clarity.js"], host.tag = script.read_bytes(), CLARITY_TAG
        cost = main_thread_ms(page, host.url(path.name), steps)
        page.evaluate("clarity('stop')")
        time.sleep(1)
    if not host.posted:
        raise RuntimeError("Clarity sent nothing.")
    # Its last upload goes uncompressed, and is counted here as if it did not. "p" is its copy of the page.
    for body in host.posted:
        upload = json.loads(gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body)
        sample_bytes = gzipped_bytes({key: value for key, value in upload.items() if key != "p"})
        cost.update(sample_bytes=sample_bytes, page_bytes=gzipped_bytes(upload) - sample_bytes)
    return cost


def gzipped_bytes(value: object) -> int:
    return len(gzip.compress(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()))


def costs(server_url: str, clarity: Path, path: Path, steps: list[Step]) -> tuple[Counter[str], Counter[str]]:
    """Ours and Clarity's, each less what the page takes with no tag."""
    with ThreadPoolExecutor() as pool:
        bare = pool.submit(bare_cost, path, steps)
        runs = (
            pool.submit(snippet_cost, server_url, path, steps),
            pool.submit(clarity_cost, clarity, path, steps),
        )
    ours, theirs = (run.result() for run in runs)
    ours.subtract(bare.result())
    theirs.subtract(bare.result())
    return ours, theirs
