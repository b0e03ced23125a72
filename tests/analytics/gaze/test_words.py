import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from analytics.gaze.layout import Layout
from analytics.gaze.words import word_measures


def test_each_measure_of_a_reading_worked_by_hand():
    measures = word_measures(np.array([0, 0, 2, 1, 0, 2, 4]), np.array([1.0, 2, 4, 8, 16, 32, 64]), 5)
    expected = {
        "fixation_count": [3, 1, 2, 0, 1],
        "first_fixation_ms": [1, 8, 4, np.nan, 64],
        "gaze_duration_ms": [3, 8, 4, np.nan, 64],
        "go_past_ms": [3, 24, 60, np.nan, 64],
        "total_time_ms": [19, 8, 36, 0, 64],
        "skipped": [False, True, False, True, False],
        "regressions_in": [1, 0, 0, 0, 0],
        "regressions_out": [0, 1, 1, 0, 0],
    }
    assert measures.keys() == expected.keys()
    for name, values in expected.items():
        assert_array_equal(measures[name], values, err_msg=name)


@given(st.lists(st.tuples(st.integers(-1, 5), st.integers(50, 500))))
def test_times_nest_and_add_up(fixations):
    words, durations = np.array(fixations, int).reshape(-1, 2).T
    measures = word_measures(words, durations.astype(float), 6)
    first, gaze, go_past, total = (
        np.nan_to_num(values) for name, values in measures.items() if name.endswith("_ms")
    )
    assert ((first <= gaze) & (gaze <= go_past) & (gaze <= total)).all()
    assert total.sum() == durations[words >= 0].sum()


def test_a_space_between_tight_boxes_belongs_to_the_nearer_word():
    layout = Layout.of([[0, 0, 40, 20], [50, 0, 90, 20], [100, 0, 140, 20]])
    assert layout.words_at(np.array([44.0, 46, 120, 300]), np.zeros(4, int)).tolist() == [0, 1, 2, -1]
