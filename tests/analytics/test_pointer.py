import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.pointer import HEAT_LAYERS, Pattern, Thresholds, analyse_visit, attention_centre, block_dwell
from analytics.visit import BlockKind, Visit
from analytics.visit.wire import Table, check_batch, encode_batch
from benchmarks.dwell import baselines
from benchmarks.dwell.__main__ import agreement
from benchmarks.dwell.adserp import read_trial
from benchmarks.harness import ROOT
from tests.analytics.pages import Page
from tests.analytics.wire_strategies import batches

MOVEMENT, CLICKS, VIEW = map(HEAT_LAYERS.index, ("movement", "clicks", "view"))


def wiggle(start_ms, end_ms, x, y):
    return [[t, x + t // 50 % 2, y] for t in range(start_ms, end_ms, 50)]


def scroll(start_ms, end_ms, start_px, end_px, frame=0):
    times = range(start_ms, end_ms, 20)
    offsets = np.linspace(start_px, end_px, len(times) + 1)[1:]
    return [[t, frame, 0, round(offset)] for t, offset in zip(times, offsets, strict=True)]


def at(analysis, t_ms):
    (row,) = [row for row in analysis.timeline.tolist() if row[0] <= t_ms < row[1]]
    return Pattern(row[2]), row[3]


def test_each_of_the_six_patterns_is_recognised():
    page = Page().column(60).add(Table.MOUSE, *wiggle(1000, 3000, 500, 50))
    page.add(Table.MOUSE, [3010, 500, 250], [3060, 500, 450], [3110, 500, 650])
    page.add(Table.SCROLL, *scroll(5000, 5200, 0, 800), *scroll(8000, 12_000, 800, 1000))
    page.add(Table.SCROLL, *scroll(14_000, 16_000, 1000, 8000))
    analysis = analyse_visit(page.visit(40_000))
    assert at(analysis, 500) == (Pattern.NO_MOVEMENT, 1)
    assert at(analysis, 2000) == (Pattern.MICRO_MOVEMENT, 0)
    assert at(analysis, 3120) == (Pattern.JUMP, 3)
    assert at(analysis, 7000) == (Pattern.SCROLL_AND_STOP, 5)
    assert at(analysis, 11_500) == (Pattern.SLOW_SCROLL, 6)
    assert at(analysis, 15_000)[0] == Pattern.SCROLL_PAST
    assert at(analysis, 30_000) == (Pattern.NO_MOVEMENT, 41)
    assert not analysis.focus_s[12:36].any()


def test_scrolling_wins_over_the_pointer():
    page = Page().column(9).add(Table.MOUSE, *wiggle(0, 9000, 500, 50))
    analysis = analyse_visit(page.add(Table.SCROLL, *scroll(3000, 6000, 0, 150)).visit())
    assert [at(analysis, t)[0] for t in (2000, 4000, 8000)] == [1, Pattern.SLOW_SCROLL, 1]


def test_thresholds_can_be_changed():
    visit = Page().column(4).add(Table.MOUSE, *wiggle(0, 1000, 500, 50)).visit()
    assert analyse_visit(visit).pattern_s[Pattern.NO_MOVEMENT] == 0
    assert analyse_visit(visit, Thresholds(still_ms=2050)).pattern_s[Pattern.NO_MOVEMENT] == pytest.approx(7)


def test_the_block_that_is_pointed_at_earns_the_focus_and_most_of_the_dwell():
    analysis = analyse_visit(Page().column(4).add(Table.MOUSE, *wiggle(0, 10_000, 500, 690)).visit())
    assert analysis.focus_s == pytest.approx([0, 0, 0, 10])
    assert analysis.dwell_s[3] > 7


def test_hidden_and_unknown_time_earn_nothing():
    page = Page().column(1).add(Table.MOUSE, *wiggle(0, 10_000, 500, 50))
    sent = list(page.add(Table.VISIBILITY, [2025, 0], [5000, 1]).batches(10_000, 1000))
    analysis = analyse_visit(Visit.from_batches(sent[:7] + sent[9:]))
    assert analysis.timeline[:, :2].tolist() == [[0, 2025], [5000, 7000], [9000, 10_000]]
    totals = analysis.reading_s, analysis.dwell_s[0], analysis.focus_s[0], analysis.in_view_s[0]
    assert totals == pytest.approx([5.025] * 4)


def test_a_reader_who_walks_away_earns_no_more_than_the_screen_takes_to_read():
    analysis = analyse_visit(Page().column(9).visit(3_600_000))
    assert analysis.reading_s == pytest.approx(4 * 60 * 0.6)
    assert analysis.focus_s.max() == pytest.approx(60 * 0.6)
    assert analysis.pattern_s[Pattern.NO_MOVEMENT] == pytest.approx(3600)
    assert at(analysis, 1_000_000) == (Pattern.NO_MOVEMENT, -1)


def test_a_keyboard_reader_earns_time_on_every_block():
    page = Page().column(12).add(Table.SCROLL, [60_000, 0, 0, 800], [120_000, 0, 0, 1600])
    analysis = analyse_visit(page.visit(180_000))
    assert analysis.reading_s == pytest.approx(180)
    for seconds in (analysis.dwell_s, analysis.focus_s):
        assert 8 < seconds.min() < seconds.max() < 22


def test_a_box_full_of_words_draws_more_time_than_a_nearly_empty_one():
    page = Page().block((100, 200, 400, 180), words=60).block((500, 200, 400, 180), words=3)
    full, nearly_empty = block_dwell(page.visit())
    assert full > 3 * nearly_empty > 0


def test_turning_slides_is_reading():
    page = Page()
    for slide in range(5):
        page.block((100, 100, 800, 600), words=10, t=25_000 * slide)
        page.add(Table.BOXES, [25_000 * (slide + 1), slide, slide, 0, 0, 0, 0, 0])
    assert block_dwell(page.visit(125_000)) == pytest.approx([25] * 5)


def test_a_finger_that_drags_the_page_draws_no_time():
    dragged, keyed = (Page().column(9).add(Table.SCROLL, *scroll(1000, 5000, 0, 200)) for _ in range(2))
    dragged.add(Table.TOUCH, *[[t, 500, 790 - t // 20] for t in range(1000, 5000, 20)])
    dragged.add(Table.ACTIONS, [5000, 1, 500, 540])
    assert block_dwell(dragged.visit()) == pytest.approx(block_dwell(keyed.visit()))


LAYOUTS = {  # the frame of the text, the frame of the menu, and the frames' rows
    "fixed": (0, 1, []),
    "sticky": (0, 2, [[0, 2, 0, 0, 0, -1, -1]]),
    "two scrollers": (3, 2, [[0, 2, 0, 0, 0, 260, 800], [0, 3, 0, 0, 0, 1000, 800]]),
    "all in a fixed shell": (3, 2, [[0, 2, 1, 0, 0, 260, 800], [0, 3, 1, 0, 0, 1000, 800]]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sidebar_soaks_up_no_time_even_with_the_pointer_parked_on_it(layout):
    text_frame, menu_frame, frames = LAYOUTS[layout]
    page = Page().add(Table.FRAMES, *frames).column(4, text_frame).add(Table.MOUSE, [0, 100, 110])
    for item in range(100):
        page.block((0, 40 * item, 250, 40), frame=menu_frame, kind=BlockKind.LIST_ITEM, words=4)
    analysis = analyse_visit(page.visit(60_000))
    assert analysis.dwell_s[:4].sum() > 59.5
    assert analysis.focus_s[4:].sum() < 0.5


def test_a_listing_with_its_own_scroll_bar_is_reading_matter():
    page = Page().column(3).add(Table.FRAMES, [0, 2, 0, 300, 620, 600, 150])
    assert block_dwell(page.block((0, 0, 900, 150), frame=2, kind=BlockKind.CODE).visit(60_000))[3] > 5


def test_one_word_heats_the_same_cell_on_any_screen():
    wide = Page().block((0, 0, 800, 20), lines=[(0, 0, 800, 20)])
    narrow = Page(400).block((0, 0, 400, 40), lines=[(0, 0, 400, 20), (0, 20, 400, 20)])
    for page, x, y in ((wide, 605, 10), (narrow, 205, 30)):
        page.add(Table.MOUSE, *wiggle(0, 1000, x, y)).add(Table.ACTIONS, [500, 0, x, y])
        heat = analyse_visit(page.visit()).heat
        assert heat[[MOVEMENT, CLICKS], 0, 48] == pytest.approx([1, 1])
        assert np.count_nonzero(heat[[MOVEMENT, CLICKS]]) == 2


def test_only_the_part_that_is_seen_is_in_view():
    page = Page().block((0, 700, 400, 200)).block((600, 0, 400, 400), kind=BlockKind.FIGURE)
    page.add(Table.VIEWPORT, [4000, 1000, 800, 800, 100, 200, 160, 100]).add(
        Table.ACTIONS, [5000, 0, 990, 110]
    )
    analysis = analyse_visit(page.visit())
    assert analysis.in_view_s == pytest.approx([4, 10])
    assert analysis.heat[VIEW, 0] == pytest.approx([4] * 32 + [0] * 32)
    pinched = np.full((8, 8), 4)
    pinched[2:5, 4:] = 10
    assert analysis.heat[VIEW, 1].reshape(8, 8) == pytest.approx(pinched)
    assert analysis.heat[CLICKS, 1].argmax() == 2 * 8 + 7


def test_the_attention_centre_is_the_densest_place_rather_than_the_mean():
    page = Page().column(4).add(Table.MOUSE, *wiggle(0, 6000, 780, 220), *wiggle(6000, 10_000, 330, 700))
    assert attention_centre(analyse_visit(page.visit()).attention) == pytest.approx((0.78, 0.275), abs=0.01)
    assert attention_centre(np.zeros((9, 16))) is None


def check_sound(visit):
    analysis = analyse_visit(visit)
    start, end, pattern, block = analysis.timeline.T
    visible_ms = np.diff(visit.visible).sum()
    assert (end > start).all()
    assert (start[1:] >= end[:-1]).all()
    assert (end - start).sum() == visible_ms
    assert analysis.pattern_s == pytest.approx(np.bincount(pattern, end - start, 6) / 1000)
    assert ((block >= -1) & (block < len(visit.blocks))).all()
    assert analysis.heat.shape == (3, len(visit.blocks), 64)
    for values in (analysis.dwell_s, analysis.focus_s, analysis.in_view_s, analysis.heat, analysis.attention):
        assert np.isfinite(values).all()
        assert (values >= 0).all()
    assert max(analysis.dwell_s.sum(), analysis.focus_s.sum()) <= analysis.reading_s + 1e-6
    assert analysis.reading_s <= visible_ms / 1000 + 1e-6


@pytest.mark.filterwarnings("error")
@given(st.lists(batches(), max_size=3))
def test_any_sound_batches_can_be_analysed(sent):
    check_sound(Visit.from_batches(map(encode_batch, sent)))


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(batches(), st.integers(0, 2**32))
def test_a_damaged_batch_is_refused_or_can_be_analysed(batch, seed):
    random, sound = np.random.default_rng(seed), np.frombuffer(encode_batch(batch), np.uint8)
    for _ in range(60):
        damaged = sound.copy()
        damaged[random.integers(len(sound), size=random.integers(1, 4))] ^= 1 << int(random.integers(8))
        try:
            check_batch(damaged.tobytes())
        except InputError:
            continue
        check_sound(Visit.from_batches([damaged.tobytes()]))


def test_dwell_follows_real_gaze_better_than_the_simpler_signals(real_data):
    trials = [read_trial(path) for path in sorted((real_data / "browser/adserp").glob("*.json"))]
    ours, *others = (
        np.mean([agreement(signal(trial.visit), trial) for trial in trials if trial.gaze_s.any()])
        for signal in (block_dwell, baselines.micro_movements, baselines.visibility_plus_hover)
    )
    assert ours > max(others) + 0.01


def test_the_example_in_the_methods_runs():
    page, names = (ROOT / "docs/methods/pointer.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), names)
    assert block_dwell(names["visit"]).sum() == pytest.approx(9)
