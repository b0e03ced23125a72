import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.gaze import assign_lines
from analytics.gaze.layout import Layout
from analytics.gaze.lines import lines_in

BOXES = np.array([[x, y, x + 100, y + 50] for y in range(100, 500, 50) for x in range(100, 1100, 100)], float)


def reading(lines=range(8)):
    line = np.repeat(lines, 10)
    x = np.tile(np.arange(140.0, 1100, 100), len(lines))
    return x, 125 + 50 * line + np.random.default_rng(0).normal(0, 3, len(x)), line


def assigned(x, y, boxes=BOXES):
    return assign_lines(x, y, np.full(len(x), 220), boxes).tolist()


@given(offset=st.floats(-30, 30), slope=st.floats(-0.04, 0.04), stretch=st.floats(-0.08, 0.08))
def test_lines_are_found_despite_drift(offset, slope, stretch):
    x, y, line = reading()
    assert assigned(x, y + offset + slope * (x - 600) + stretch * (y - 100)) == line.tolist()


@pytest.mark.parametrize(
    "lines", [[0, 1, 2], [4, 5, 6, 7], [0, 1, 2, 2, 3], [0, 1, 3, 4, 5], [0, 1, 2, 3, 0, 1]]
)
def test_a_reader_may_stop_start_late_reread_or_skip(lines):
    x, y, line = reading(lines)
    assert assigned(x, y) == line.tolist()


def test_a_look_back_at_an_earlier_line_is_followed():
    x, y, line = reading()
    x, y, line = np.insert(x, 46, [540, 640, 740]), np.insert(y, 46, [225] * 3), np.insert(line, 46, [2] * 3)
    assert assigned(x, y) == line.tolist()


def test_fixations_away_from_the_text_or_without_a_position_are_strays():
    x, y, line = reading()
    y[14], y[30:36], x[52], x[63] = 400, 900, np.nan, 2500
    line[[14, *range(30, 36), 52, 63]] = -1
    assert assigned(x, y) == line.tolist()


def test_right_to_left_and_another_scale_change_nothing():
    x, y, line = reading()
    mirrored = np.column_stack([-BOXES[:, 2], BOXES[:, 1], -BOXES[:, 0], BOXES[:, 3]])
    assert assigned(-x / 1000, (y + 0.04 * x) / 1000, mirrored / 1000) == line.tolist()


def test_two_columns_are_told_apart():
    x, y, line = reading()
    both = np.vstack([BOXES, BOXES + np.array([1100, 0, 1100, 0])])
    assert assigned(np.r_[x, x + 1100], np.r_[y, y], both) == [*line, *line + 8]


@given(
    st.lists(st.tuples(st.floats(), st.floats(0, 600) | st.floats(), st.floats()), max_size=30),
    st.integers(1, 80),
)
def test_any_fixations_get_a_line_of_the_text_or_none(fixations, words):
    with np.errstate(over="ignore"):
        lines = lines_in(Layout.of(BOXES[:words]), *np.array(fixations, float).reshape(-1, 3).T)
    assert len(lines) == len(fixations)
    assert all(-1 <= line <= (words - 1) // 10 for line in lines)


@pytest.mark.parametrize("boxes", [[], [[0, 0, 10]], [[10, 0, 0, 10]], [[0, 0, np.nan, 10]]])
def test_bad_boxes_are_refused(boxes):
    with pytest.raises(InputError, match="box"):
        assign_lines([1], [1], [200], boxes)
