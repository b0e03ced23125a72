"""Whether a place that is recorded at one screen width is the same word at another."""

import itertools
import random
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from analytics.visit import Visit
from analytics.visit.wire import Table
from benchmarks.harness import ROOT
from benchmarks.tracker.readers import new_reader, new_window, wait_until_recording

WINDOWS = [(390, 844), (1280, 800), (1920, 1080)]
WORDS_PER_PAGE = 200
ROUNDING_PX = 1


class Probe(NamedTuple):
    """What the browser says of a word that the mouse was on, and what the recording says."""

    true_key: str | None
    near: list[list[float]]  # left, top, right and bottom of the word and its two neighbours
    key: str | None = None
    fractions: tuple[float, float, float] = (0, 0, 0)  # of the text run, the width and the height
    box: tuple[float, float, float, float] = (0, 0, 0, 0)  # left, top, width and height in the viewport
    lines: list[list[int]] | None = None  # none for a table
    is_rtl: bool = False


def point_at_words(server_url: str, path: Path, window: tuple[int, int]) -> dict[str, Probe]:
    bundle = ["npx", "esbuild", "--bundle", "--global-name=words", "benchmarks/tracker/words.ts"]
    script = subprocess.run(bundle, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    with new_reader(server_url, path.parent) as reader, new_window(*window) as page:
        page.goto(reader.host.url(path.name))
        wait_until_recording(page)
        page.evaluate(f"() => {{ {script}; window.words = words; }}")
        names = page.evaluate("words.list()")
        chosen = set(sorted(names, key=lambda name: random.Random(name).random())[:WORDS_PER_PAGE])
        waiting, pointed = [name for name in names if name in chosen], []
        while waiting:
            page.wait_for_timeout(page.evaluate("name => words.show(name)", waiting[0]))
            found = page.evaluate("names => words.inView(names)", waiting)
            for word in found:
                page.mouse.move(word["x"], word["y"])
            pointed += found
            waiting = [name for name in waiting[1:] if all(name != word["name"] for word in found)]
        page.wait_for_timeout(500)
    visit = Visit.from_batches(reader.batches())
    samples = visit.tables[Table.MOUSE].tolist()
    return {
        word["name"]: read_probe(visit, Probe(word["key"], word["near"]), *sample)
        for word, sample in zip(pointed, samples, strict=True)
    }


def read_probe(visit: Visit, truth: Probe, t_ms: int, x: int, y: int) -> Probe:
    block, along, across, down = (values[0] for values in visit.locate([t_ms], [x], [y])[:4])
    if block < 0:
        return truth
    boxes, lines = (
        rows[(rows[:, 0] <= t_ms) & (visit.element_blocks[rows[:, 1]] == block)]
        for rows in (visit.tables[Table.BOXES], visit.tables[Table.LINES])
    )
    element, width, height = boxes[-1, [1, 6, 7]]
    return truth._replace(
        key=visit.blocks[block].key,
        fractions=(along, across, down),
        box=(x - across * width, y - down * height, width, height),
        lines=lines[lines[:, 0] == lines[-1, 0], 2:].tolist() if len(lines) else None,
        is_rtl=bool(visit.element_rtl[element]),
    )


def place_in(target: Probe, fractions: tuple[float, float, float]) -> tuple[float, float]:
    """Where a heat map would paint these fractions, on the target's screen."""
    along, across, down = fractions
    left, top, width, height = target.box
    rest_px = along * sum(line[2] for line in target.lines or ())
    for line_left, line_top, line_width, line_height in target.lines or ():
        if rest_px <= line_width:
            inside_px = line_width - rest_px if target.is_rtl else rest_px
            return left + line_left + inside_px, top + line_top + line_height / 2
        rest_px -= line_width
    return left + across * width, top + down * height


def is_near(target: Probe, x: float, y: float) -> bool:
    return any(
        max(left - x, x - right, top - y, y - bottom) <= ROUNDING_PX
        for left, top, right, bottom in target.near
    )


def agreement(server_url: str, path: Path) -> Counter[str]:
    """Counts over each word and each ordered pair of widths at which it can be pointed at."""
    with ThreadPoolExecutor() as pool:
        by_width = list(pool.map(lambda window: point_at_words(server_url, path, window), WINDOWS))
    counts: Counter[str] = Counter()
    for sources, targets in itertools.permutations(by_width, 2):
        for name in sources.keys() & targets.keys():
            source, target = sources[name], targets[name]
            is_right = source.key is not None and source.key == target.key == target.true_key
            is_close = is_right and is_near(target, *place_in(target, source.fractions))
            counts.update(pairs=1, right_block=int(is_right), within_one_word=int(is_close))
    return counts
