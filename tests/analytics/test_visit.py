import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.visit import Block, BlockKind, Visit
from analytics.visit.wire import Batch, Table, encode_batch
from tests.analytics.pages import Page

TWO_LINES = [(0, 0, 300, 20), (0, 24, 100, 20)]


def blocks_at(page, *points):
    return page.visit().locate(*np.array(points).T).block.tolist()


def test_batches_may_come_in_any_order_twice_or_not_at_all():
    page = Page().column(2).add(Table.MOUSE, [10, 1, 1], [1500, 2, 2], [3500, 3, 3])
    first, second, _, fourth = page.batches(4000, 1000)
    visit = Visit.from_batches([fourth, second, first, second])
    assert visit.known.tolist() == [[0, 2000], [3000, 4000]]
    assert visit.pointer[:, 0].tolist() == [10, 1500, 3500]


def test_hidden_time_is_not_visible():
    visit = Page().add(Table.VISIBILITY, [0, 1], [2000, 0], [3000, 0], [5000, 1], [6000, 1]).visit()
    assert visit.visible.tolist() == [[0, 2000], [5000, 10_000]]


def test_a_visit_without_batches_is_empty():
    visit = Visit.from_batches([])
    assert (visit.blocks, visit.duration_ms, visit.locate(0, 1, 1).block.tolist()) == ((), 0, [-1])


def test_blocks_take_their_strings_from_their_own_batch():
    def batch(seq, strings):
        return encode_batch(
            Batch(seq, 0, 1, {Table.BLOCKS: np.array([[0, seq, 1, 2, 255, 1, 3, 0, seq, 1]])}, strings)
        )

    visit = Visit.from_batches([batch(1, ["intro"]), batch(0, ["Means"])])
    assert visit.blocks[0] == Block("", 255, 1, BlockKind.HEADING, 2, 3, "Means")
    assert [block.key for block in visit.blocks] == ["~ff.1", "intro"]


def test_blocks_are_in_document_order_and_a_redrawn_one_is_the_same_block():
    page = Page().block((0, 100, 500, 50), text_hash=7, order=1).block((0, 0, 500, 50), text_hash=8, order=0)
    page.block((0, 300, 500, 50), text_hash=7, order=1, t=1000).add(Table.BOXES, [1000, 0, 0, 0, 0, 0, 0, 0])
    assert [block.text_hash for block in page.visit().blocks] == [8, 7]
    assert blocks_at(page, (0, 9, 110), (1000, 9, 110), (1000, 9, 310)) == [1, -1, 1]


def test_rows_about_unknown_blocks_and_frames_are_ignored():
    page = Page().block((0, 0, 100, 100), frame=9).block((0, 0, 100, 100), frame=4)
    page.add(Table.FRAMES, [0, 4, 3, 0, 0, -1, -1])
    page.add(Table.BOXES, [0, 77, 0, 0, 0, 0, 100, 100]).add(Table.LINES, [0, 78, 0, 0, 9, 9])
    assert blocks_at(page, (5, 50, 50)) == [-1]


@pytest.mark.parametrize(("rtl", "fractions"), [(0, [0.125, 0.875, 1]), (1, [0.625, 0.875, 0.75])])
def test_a_place_in_text_is_a_fraction_of_its_lines(rtl, fractions):
    visit = Page().block((100, 100, 400, 50), lines=TWO_LINES, rtl=rtl).visit()
    assert visit.locate(0, [150, 150, 390], [110, 130, 130]).text_fraction == pytest.approx(fractions)


def test_later_lines_replace_earlier_ones_even_when_resent_at_the_same_time():
    page = Page().block((0, 0, 400, 50), lines=TWO_LINES)
    one_line = {Table.LINES: np.array([[1000, 0, 0, 0, 200, 20]])}
    resent = [encode_batch(Batch(seq, 1000, 0, one_line)) for seq in (1, 2)]
    visit = Visit.from_batches([*page.batches(1000, 1000), *resent])
    assert visit.locate([1000, 999], 100, 10).text_fraction.tolist() == [0.5, 0.25]


def test_a_place_in_a_figure_is_a_fraction_of_its_box():
    anchors = Page().block((100, 100, 400, 200), kind=BlockKind.FIGURE).visit().locate(0, 200, 250)
    assert (anchors.x_fraction[0], anchors.y_fraction[0]) == (0.25, 0.75)
    assert np.isnan(anchors.text_fraction[0])


def test_nested_scrollers_move_and_clip_their_blocks():
    page = Page().add(Table.FRAMES, [0, 2, 0, 100, 100, 500, 300], [0, 3, 2, 50, 400, 200, 100])
    page.block((0, 0, 900, 100), frame=3)
    page.add(Table.SCROLL, [1000, 2, 0, 250], [2000, 0, 0, 200], [3000, 3, 850, 0])
    points = (0, 200, 550), (1000, 200, 260), (1000, 400, 260), (2000, 200, 60), (3000, 210, 60)
    assert blocks_at(page, *points) == [-1, 0, -1, 0, -1]


def test_fixed_and_sticky_parts_cover_what_scrolls_beneath():
    page = Page().column(9).block((0, 0, 1000, 150), frame=1).block((0, 0, 1000, 150), frame=2)
    page.add(Table.FRAMES, [0, 2, 0, 0, 400, -1, -1]).add(Table.SCROLL, [1000, 0, 0, 600], [1000, 2, 0, -350])
    assert blocks_at(page, (1000, 400, 50), (1000, 400, 250), (1000, 400, 450)) == [9, 10, 5]


def test_where_boxes_overlap_the_block_with_a_line_there_wins():
    page = Page().block((0, 0, 400, 50), lines=TWO_LINES).block((150, 24, 250, 400), kind=BlockKind.FIGURE)
    assert blocks_at(page, (0, 200, 10), (0, 200, 30), (0, 120, 30)) == [0, 1, 0]


def test_slack_reaches_the_nearest_block_but_never_off_the_screen():
    visit = Page().column(9).visit()
    x, y = [280, 200, 400, 400, np.nan], [50, 50, 195, 810, 50]
    assert visit.locate(0, x, y, slack_px=30).block.tolist() == [0, -1, 1, -1, -1]


@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 799)), min_size=1), st.integers(0, 30_000))
def test_a_long_page_is_located_as_plain_arithmetic_says(points, offset):
    page = Page().column(200).add(Table.SCROLL, [5000, 0, 0, offset])
    page_y = [y + offset * (t >= 5000) for t, y in points]
    expected = [y // 200 if y % 200 < 180 else -1 for y in page_y]
    assert blocks_at(page, *[(t, 500, y) for t, y in points]) == expected


LOG = {
    "pointer": [[20.4, 50, 50], [10, 5, 5]],
    "scroll": [[500, 300]],
    "boxes": [[0, 300, 100, 400], [0, 0, 100, 100]],
    "viewport": (800, 600),
    "duration_ms": 1000,
}


def test_a_cursor_log_keeps_the_order_of_its_boxes():
    visit = Visit.from_arrays(**LOG)
    assert visit.pointer.tolist() == [[10, 5, 5], [20, 50, 50]]
    assert visit.locate([0, 600], 50, 50).block.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"pointer": [[1, 2]]}, "columns ms, x, y"),
        ({"pointer": [[1, np.nan, 2]]}, "NaN"),
        ({"pointer": [[1.7e12, 1, 2]]}, "since the visit began"),
        ({"pointer": [[90_000, 1, 2]]}, "long after"),
        ({"scroll": [["a", "b"]]}, "numbers"),
        ({"boxes": [[50, 50, 10, 10]]}, "left, top, right, bottom"),
        ({"viewport": (0, 600)}, "width and a height"),
        ({"duration_ms": -1}, "duration_ms"),
    ],
)
def test_a_bad_cursor_log_is_refused_with_its_reason(change, reason):
    with pytest.raises(InputError, match=reason):
        Visit.from_arrays(**LOG | change)
