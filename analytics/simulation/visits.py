"""Simulated readers with recognisable habits."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from analytics.simulation.layout import Box, Placed, geometry_tables, lay_out
from analytics.visit import Block, BlockKind
from analytics.visit.wire import CLICK, DOCUMENT_FRAME, MAX_VISIT_MS, POINTER_GONE, Batch, Rows, Table

BATCH_MS = 5_000
SAMPLE_MS = 20
FIXATION_MS = 240
FIGURE_WORDS = 25  # a figure takes as long as this many words

Point = tuple[float, float]
Stroke = tuple[int, int, float, float, float, float]  # start_ms, end_ms, from x and y, to x and y


class Habit(StrEnum):
    CAREFUL = "careful"  # follows the lines with the pointer
    SKIMMER = "skimmer"
    STILL = "still"  # parks the pointer and turns the wheel
    STOPS_EARLY = "stops_early"
    REREADER = "rereader"
    PHONE = "phone"
    KEYBOARD = "keyboard"  # has no pointer, and pages down
    DISTRACTED = "distracted"  # keeps switching to another tab


@dataclass(frozen=True)
class _Style:
    screen: tuple[int, int]
    words_per_minute: float
    scroll_at: float = 0.7  # scrolls when the eyes are this far down the screen,
    scroll_to: float = 0.4  # to bring the line up to here
    reach: float = 1  # the share of the page that is read
    # Chances, per block:
    follows: float = 0
    points: float = 0
    skips: float = 0
    rereads: float = 0
    leaves: float = 0


_STYLES = {
    Habit.CAREFUL: _Style((1440, 800), 190, scroll_at=0.6, follows=0.8, points=1),
    Habit.SKIMMER: _Style((1920, 970), 900, scroll_to=0.15, points=0.3, skips=0.6),
    Habit.STILL: _Style((1280, 720), 230, scroll_at=0.9, scroll_to=0.15, points=0.03),
    Habit.STOPS_EARLY: _Style((1366, 650), 260, reach=0.35, follows=0.15, points=0.4),
    Habit.REREADER: _Style((1536, 730), 220, follows=0.3, points=0.7, rereads=0.2),
    Habit.PHONE: _Style((390, 750), 240, scroll_at=0.65, scroll_to=0.25, skips=0.08),
    Habit.KEYBOARD: _Style((1280, 800), 240, scroll_at=0.95, scroll_to=0.08),
    Habit.DISTRACTED: _Style((1440, 800), 280, follows=0.1, points=0.5, skips=0.2, leaves=0.12),
}


class Reading(NamedTuple):
    batches: list[Batch]
    looks: Rows  # (n, 5), a row per fixation: start_ms, end_ms, x and y in the viewport, block


def simulate_visit(
    blocks: Sequence[Block], habit: Habit, seed: int, appeal: Sequence[float] | None = None
) -> list[Batch]:
    """`appeal` scales the time spent on each block: 1 is usual, and 0 passes it by."""
    return simulate_reading(blocks, habit, seed, appeal).batches


def simulate_reading(
    blocks: Sequence[Block], habit: Habit, seed: int, appeal: Sequence[float] | None = None
) -> Reading:
    """The same visit, with where the reader was looking."""
    layout = lay_out(blocks, _STYLES[habit].screen[0])
    reader = _Reader(Habit(habit), int(seed), layout)
    for index in reader.route(blocks):
        words = max(blocks[index].words, FIGURE_WORDS if blocks[index].kind == BlockKind.FIGURE else 2)
        reader.read(index, words * (1 if appeal is None else float(appeal[index])))
    end_ms = min(reader.now_ms + 500, MAX_VISIT_MS)

    geometry = enumerate(geometry_tables(blocks, layout))
    batches = [Batch(seq, 0, 0, tables, strings) for seq, (tables, strings) in geometry]
    starts = range(0, end_ms, BATCH_MS)
    tables = reader.tables()
    cuts = {table: np.searchsorted(rows[:, 0], [*starts, end_ms]).tolist() for table, rows in tables.items()}
    for part, start_ms in enumerate(starts):
        own = {
            table: tables[table][at[part] : at[part + 1]]
            for table, at in cuts.items()
            if at[part] < at[part + 1]
        }
        batches.append(Batch(len(batches), start_ms, min(BATCH_MS, end_ms - start_ms), own))
    looks = np.array(reader.looks, np.int64).reshape(-1, 5)
    return Reading(batches, looks[looks[:, 1] <= end_ms])


class _Reader:
    """Reads line by line, and notes the strokes of its hand."""

    def __init__(self, habit: Habit, seed: int, layout: list[Placed]) -> None:
        self.habit, self.style, self.layout, self.random = habit, _STYLES[habit], layout, random.Random(seed)
        self.width, self.height = self.style.screen
        self.word_ms = 60_000 / self.style.words_per_minute * self.random.lognormvariate(0, 0.15)
        self.now_ms, self.offset = 400, 0.0
        self.last_offset = (
            max(layout[-1].box.top + layout[-1].box.height + 60 - self.height, 0) if layout else 0
        )
        self.hand: Point = (0.85 * self.width, 0.2 * self.height)
        self.strokes: list[Stroke] = []
        self.scrolls: list[Stroke] = []
        self.actions: list[tuple[int, int, float, float]] = []
        self.visibility = [(0, 1)]
        self.looks: list[tuple[int, int, float, float, int]] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def route(self, blocks: Sequence[Block]) -> Iterator[int]:
        reach = self.style.reach * self.random.uniform(0.6, 1.4) if self.style.reach < 1 else 1
        skipping = False
        for index in range(math.ceil(reach * len(blocks))):
            if self.now_ms > MAX_VISIT_MS:
                return
            if self.chance(0.5):  # skipping comes in runs
                skipping = self.chance(self.style.skips)
            if not skipping or index == 0:
                yield index
            if index and self.chance(self.style.rereads):
                yield max(index - self.random.randint(1, 6), 0)
            if self.chance(self.style.leaves):
                self.visibility.append((self.now_ms, 0))
                self.now_ms += self.random.randint(10_000, 90_000)
                self.visibility.append((self.now_ms, 1))

    def read(self, index: int, words: float) -> None:
        if words <= 0:
            return
        box, lines = self.layout[index]
        follows, points = bool(lines) and self.chance(self.style.follows), self.chance(self.style.points)
        clicks = self.chance(0.02 if lines else 0.4)
        lines = lines or [
            Box(box.width // 5, box.height * row // 4, box.width * 3 // 5, 1) for row in (1, 2, 3)
        ]
        ms_per_px = (
            words * self.word_ms * self.random.lognormvariate(0, 0.2) / sum(line.width for line in lines)
        )
        for line in lines:
            middle = box.top + line.top + line.height / 2
            self.bring_into_view(middle)
            left, y, start_ms = box.left + line.left, middle - self.offset, self.now_ms
            line_ms = max(round(line.width * ms_per_px), 80)
            if follows:
                self.move((left, y + self.random.gauss(4, 4)))
                self.move(
                    (left + line.width * self.random.uniform(0.7, 1), y + self.random.gauss(4, 4)), line_ms
                )
            elif points or (clicks and self.habit == Habit.PHONE):
                self.point_at((left + line.width * self.random.random(), y), clicks)
                points = clicks = False
            self.now_ms = max(self.now_ms, start_ms + line_ms)
            self.look_along(start_ms, left, line.width, y, index)

    def look_along(self, start_ms: int, left: float, width: float, y: float, block: int) -> None:
        count = max((self.now_ms - start_ms) // FIXATION_MS, 1)
        each_ms = (self.now_ms - start_ms) // count
        for step in range(count):
            x = left + width * (step + self.random.random()) / count
            self.looks.append((start_ms + step * each_ms, start_ms + (step + 1) * each_ms, x, y, block))

    def point_at(self, place: Point, clicks: bool) -> None:
        if self.habit == Habit.PHONE:
            self.hand = place
        self.move(place)
        if clicks:
            self.actions.append((self.now_ms, CLICK, *place))
        if self.habit == Habit.PHONE:
            self.actions.append((self.now_ms, POINTER_GONE, *place))
        else:
            drift = (place[0] + self.random.gauss(0, 30), place[1] + self.random.gauss(0, 6))
            self.move(drift, self.random.randint(300, 900))

    def move(self, to: Point, duration_ms: int | None = None) -> None:
        """Without a duration, as fast as Fitts's law suggests."""
        duration_ms = duration_ms or round(60 + 70 * math.log2(1 + math.dist(self.hand, to) / 40))
        self.strokes.append((self.now_ms, self.now_ms + duration_ms, *self.hand, *to))
        self.now_ms, self.hand = self.now_ms + duration_ms, to

    def bring_into_view(self, page_y: float) -> None:
        if 20 < page_y - self.offset < self.style.scroll_at * self.height:
            return
        aim = self.style.scroll_to * self.random.uniform(0.8, 1.2) * self.height
        target = round(min(max(page_y - aim, 0), self.last_offset))
        if target == self.offset:
            return
        distance = target - self.offset
        duration_ms = 160 if self.habit == Habit.KEYBOARD else round(180 + 0.5 * abs(distance))
        self.scrolls.append((self.now_ms, self.now_ms + duration_ms, 0, self.offset, 0, target))
        self.offset = target
        if self.habit == Habit.PHONE:
            # The thumb goes part of the way, and the page glides on.
            drag = math.copysign(min(abs(distance), 0.4 * self.height), distance)
            self.hand = (self.width * self.random.uniform(0.6, 0.85), 0.6 * self.height + drag / 2)
            self.move((self.hand[0] + self.random.gauss(0, 12), self.hand[1] - drag), duration_ms)
            self.actions.append((self.now_ms, POINTER_GONE, *self.hand))
        else:
            self.now_ms += duration_ms

    def tables(self) -> dict[Table, Rows]:
        noise = np.random.default_rng(self.random.getrandbits(32))
        pointer = _sample(self.strokes)
        pointer[:, 1:] += noise.normal(0, 0.6, (len(pointer), 2)).round().astype(int)
        pointer[:, 1:] = pointer[:, 1:].clip(0, (self.width - 1, self.height - 1))
        return {
            Table.TOUCH if self.habit == Habit.PHONE else Table.MOUSE: pointer,
            Table.ACTIONS: np.array(self.actions, np.int64).reshape(-1, 4),
            Table.SCROLL: np.insert(_sample(self.scrolls), 1, DOCUMENT_FRAME, axis=1),
            Table.VIEWPORT: np.array([[0, *self.style.screen, 0, 0, *self.style.screen, 100]]),
            Table.VISIBILITY: np.array(self.visibility),
        }


def _sample(strokes: list[Stroke]) -> Rows:
    """Rows of t, x, y along each stroke, which starts and ends gently."""
    rows = np.reshape(strokes, (-1, 6))
    counts = np.ceil((rows[:, 1] - rows[:, 0]) / SAMPLE_MS).astype(int)
    done = (np.arange(counts.sum()) + 1 - np.repeat(np.cumsum(counts) - counts, counts)) / np.repeat(
        counts, counts
    )
    start_ms, end_ms, from_x, from_y, to_x, to_y = np.repeat(rows, counts, axis=0).T
    eased = done**2 * (3 - 2 * done)
    samples = (
        start_ms + done * (end_ms - start_ms),
        from_x + eased * (to_x - from_x),
        from_y + eased * (to_y - from_y),
    )
    return np.column_stack(samples).round().astype(np.int64)
