"""What callers pass in place of arrays, and the helpers that stand in for NumPy's."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.arrays import median, span_means
from analytics.errors import InputError
from analytics.estimators import MTJLRegressor
from analytics.gaze import assign_lines
from analytics.gaze.adaptive import typical
from analytics.models import Dataset
from analytics.nirs import haemoglobin, iceemdan
from analytics.visit import Visit

BOXES = np.array([[80 * at, 50 * line, 80 * at + 80, 50 * line + 50] for line in range(5) for at in range(6)])
SHUFFLED = np.random.default_rng(0).permutation(BOXES)
SIGNAL = np.sin(np.arange(50))


@given(st.lists(st.integers(0, 9).map(float), min_size=1), st.integers(0, 9))
def test_the_quick_medians_are_numpys(values, at_least):
    assert median(np.array(values)) == np.median(values)
    assert typical(np.array([*values, np.nan]), at_least) == max(at_least, np.median(values))


def test_a_span_is_averaged_without_its_gaps():
    means = span_means(np.array([1, np.nan, 3, np.nan]), np.array([0, 3]), np.array([3, 4]))
    np.testing.assert_array_equal(means, [2, np.nan])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: assign_lines([5], [5], [0.2], BOXES), "look like seconds"),
        (lambda: assign_lines([5], [5], [200], SHUFFLED), "reading order"),
        (lambda: assign_lines([5], [5], [200], [[1, 2], [1, 2, 3, 4]]), "unequal length"),
        (lambda: Visit.from_arrays([], [], BOXES, (800, 600), None), "duration_ms"),
        (lambda: haemoglobin("p01.snirf"), "read_nirs"),
        (lambda: iceemdan(SIGNAL, n_imfs=2.5), "whole number"),
        (lambda: iceemdan(SIGNAL[:, None]), r"last axis. The shape is \(50, 1\)"),
        (lambda: iceemdan(SIGNAL, noise=0.2), "noise must have the shape"),
        (lambda: MTJLRegressor().fit(np.empty((3, 0, 2)), [1, 2, 3]), "people, trials, indicators"),
        (lambda: Dataset(["P1", None]), "Row 2 names no person"),
    ],
)
def test_a_wrong_argument_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_data_frame_makes_a_dataset():
    frame = pl.DataFrame({"fixations": [70, None], "regressions": [15, 16]})
    dataset = Dataset([1.0, 2.0], features=frame, labels=np.array([4, np.nan], np.float32))
    np.testing.assert_array_equal(dataset.matrix(frame.columns), [[70, 15], [np.nan, 16]])
    assert dataset.labelled.tolist() == [True, False]
    assert dataset.with_labels({1: 5, "2": 6}).labels.tolist() == [5, 6]
