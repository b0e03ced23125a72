"""Plays real people's mouse movements, from the AdSERP data set, into Chromium as real input events."""

import json
import math
import time
from pathlib import Path
from typing import Literal, NamedTuple

from playwright.sync_api import Page

WINDOW = (1280, 1024)
SCROLL_PER_SLIDE_PX = 300


class Step(NamedTuple):
    t_ms: float
    kind: Literal["mousemove", "click", "scroll"]
    x: int  # the pointer, in a window of the size above
    y: int
    scrolled_px: int = 0


def read_trial(path: Path) -> list[Step]:
    trial = json.loads(path.read_text())
    steps = []
    x, y, offset = WINDOW[0] // 2, WINDOW[1] // 2, 0
    for t_ms, kind, page_x, unscaled_y in trial["events"]:
        page_y = round(unscaled_y * trial["ratio_x"])
        if kind == "scroll":
            if page_y != offset:
                steps.append(Step(t_ms, kind, x, y, page_y - offset))
            offset = page_y
        else:
            x, y = min(max(page_x, 0), WINDOW[0] - 1), min(max(page_y - offset, 0), WINDOW[1] - 1)
            steps.append(Step(t_ms, kind, x, y))
    return steps


def replay(page: Page, steps: list[Step], longest_pause_ms: float = math.inf) -> None:
    """In real time, scaled to the page's window. On a slide deck, scrolling down also turns slides."""
    width, height, is_deck = page.evaluate("[innerWidth, innerHeight, 'Reveal' in window]")
    input_events = page.context.new_cdp_session(page)
    due_s, previous_ms, scrolled_px = time.monotonic(), 0.0, 0
    for step in steps:
        due_s += min(step.t_ms - previous_ms, longest_pause_ms) / 1000
        previous_ms = step.t_ms
        time.sleep(max(0, due_s - time.monotonic()))
        point = {"x": step.x * width // WINDOW[0], "y": step.y * height // WINDOW[1]}
        events: list[dict[str, object]] = [{"type": "mouseMoved"}]
        if step.kind == "click":
            events = [
                {"type": kind, "button": "left", "clickCount": 1}
                for kind in ("mousePressed", "mouseReleased")
            ]
        elif step.kind == "scroll":
            events = [{"type": "mouseWheel", "deltaX": 0, "deltaY": step.scrolled_px}]
        for event in events:
            input_events.send("Input.dispatchMouseEvent", event | point)
        scrolled_px += max(step.scrolled_px, 0)
        if is_deck and scrolled_px > SCROLL_PER_SLIDE_PX:
            scrolled_px = 0
            page.keyboard.press("Space")
    input_events.detach()
