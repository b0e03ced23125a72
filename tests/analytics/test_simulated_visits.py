import numpy as np
import pytest

from analytics.pointer import Pattern, analyse_visit
from analytics.simulation.visits import Habit, simulate_reading, simulate_visit
from analytics.visit import Block, BlockKind, Visit
from analytics.visit.wire import MAX_VISIT_MS, encode_batch

SECTION = [
    (BlockKind.HEADING, 4),
    (BlockKind.PARAGRAPH, 90),
    (BlockKind.FIGURE, 0),
    (BlockKind.PARAGRAPH, 50),
]
BLOCKS = tuple(
    Block(f"part-{index}" * (index % 2), index, 0, kind, 0, words, "Means" * (index < 4))
    for index, (kind, words) in enumerate(SECTION * 10)
)


def received(batches):
    return Visit.from_batches(map(encode_batch, batches))


def analysed(habit, appeal=None):
    return analyse_visit(received(simulate_visit(BLOCKS, habit, 1, appeal)))


@pytest.mark.parametrize("habit", Habit)
def test_a_simulated_reader_sends_the_page_and_looks_at_its_blocks(habit):
    batches, looks = simulate_reading(BLOCKS, habit, seed=2)
    visit = received(batches)
    assert visit.blocks == BLOCKS
    assert len(visit.known) == 1
    assert visit.locate(looks[:, 0], looks[:, 2], looks[:, 3]).block.tolist() == looks[:, 4].tolist()


def test_a_seed_gives_one_visit():
    first, again, other = (
        [*map(encode_batch, simulate_visit(BLOCKS, Habit.CAREFUL, seed))] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_habits_can_be_told_apart():
    careful, skimmer, keyboard = map(analysed, (Habit.CAREFUL, Habit.SKIMMER, Habit.KEYBOARD))
    assert careful.pattern_s.argmax() == Pattern.MICRO_MOVEMENT
    assert keyboard.pattern_s.argmax() == Pattern.NO_MOVEMENT
    assert skimmer.reading_s < careful.reading_s / 4
    assert skimmer.pattern_s[Pattern.SCROLL_PAST] > careful.pattern_s[Pattern.SCROLL_PAST]
    assert not analysed(Habit.STOPS_EARLY).in_view_s[-10:].any()


@pytest.mark.parametrize("habit", [Habit.CAREFUL, Habit.STILL, Habit.PHONE])
def test_appeal_shows_in_the_focus(habit):
    focus_s = analysed(habit, np.repeat([2, 0.5], 20)).focus_s
    assert focus_s[:20].sum() > 2 * focus_s[20:].sum()


@pytest.mark.parametrize(("count", "at_least_ms"), [(0, 1), (1, 1), (100, MAX_VISIT_MS)])
def test_empty_and_huge_pages_stay_within_the_limits(count, at_least_ms):
    visit = received(simulate_visit([Block(text_hash=i, words=5000) for i in range(count)], Habit.PHONE, 0))
    assert len(visit.blocks) == count
    assert at_least_ms <= visit.duration_ms <= MAX_VISIT_MS
