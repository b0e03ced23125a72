import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.interpolate import CubicSpline

from analytics.errors import InputError
from analytics.nirs import decomposition, iceemdan
from analytics.nirs.envelope import PADDING, SCRATCH_ROWS, _draw_spline, find_extrema
from analytics.nirs.features import statistics_in, trial_features
from analytics.nirs.sax import sax, sax_string, window_statistics
from analytics.nirs.settings import View
from benchmarks.nirs.speed import reference_error

TIME = np.arange(400)
FAST, SLOW = np.sin(TIME * 1.5), 2 * np.sin(TIME / 12)


def test_iceemdan_matches_the_authors_output(real_data):
    assert reference_error(real_data / "nirs/iceemdan-reference/neuro_run01_hbr.csv") < 1e-9


@pytest.mark.parametrize("method", decomposition.METHODS)
def test_every_method_parts_two_tones_and_loses_nothing(method, monkeypatch):
    monkeypatch.setattr(decomposition, "REALISATIONS", 8)
    (imfs,) = decomposition.decompose([FAST + SLOW], method)
    assert imfs.shape == (6, 400)
    assert np.corrcoef(imfs[0], FAST)[0, 1] > 0.9
    assert np.corrcoef(imfs[1:].sum(axis=0), SLOW)[0, 1] > 0.9
    assert imfs.sum(axis=0) == pytest.approx(FAST + SLOW)
    assert np.array_equal(imfs, decomposition.decompose(FAST + SLOW, method))


def test_a_result_depends_on_the_seed_but_not_on_company_or_unit():
    alone = iceemdan(FAST + SLOW)
    assert np.array_equal(iceemdan([SLOW, FAST + SLOW])[1], alone)
    assert iceemdan((FAST + SLOW + 50) * 1e-9)[:-1] * 1e9 == pytest.approx(alone[:-1], abs=1e-9)
    assert not np.allclose(iceemdan(FAST + SLOW, seed=1), alone)


def test_a_constant_is_all_residue():
    assert iceemdan(np.full(50, 0.1), 2).tolist() == [[0] * 50, [0] * 50, [0.1] * 50]


@given(st.lists(st.integers(-2, 2), min_size=5, max_size=200), st.sampled_from([0, 0.2]))
def test_signals_full_of_plateaus_decompose(values, noise_level):
    imfs = iceemdan(values, noise_level=noise_level, realisations=3)
    assert imfs.sum(axis=0) == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(
    ("signal", "noise", "cause"),
    [([1, 2], None, "at least 5"), ([1, 2, np.nan, 4, 5], None, "missing"), (FAST, np.ones((2, 9)), "shape")],
)
def test_what_cannot_be_decomposed_is_refused(signal, noise, cause):
    with pytest.raises(InputError, match=cause):
        iceemdan(signal, noise=noise)


def extrema_of(values):
    found = np.zeros(len(values), np.int32)
    return found[: find_extrema(np.pad(np.array(values, float), (0, PADDING)), len(values), found)].tolist()


@given(st.integers(3, 300))
def test_extrema_are_the_turning_points(length):
    values = np.random.default_rng(length).normal(size=length)
    assert extrema_of(values) == (np.flatnonzero(np.diff(np.sign(np.diff(values)))) + 1).tolist()


def test_a_plateau_turns_at_its_middle_and_a_ledge_not_at_all():
    assert extrema_of([0, 0, 1, 1, 2, 2, 2, 0, 0, 1, 1]) == [5, 8]


@pytest.mark.parametrize("knots", [3, 4, 5, 6, 7, 36, 37, 900])
def test_envelopes_are_not_a_knot_splines(knots):
    random = np.random.default_rng(knots)
    x, y = np.cumsum(random.integers(2, 40, knots)), random.normal(size=knots)
    x -= x[0] + 1
    length = int(x[-1]) + 1
    scratch, drawn = np.zeros((SCRATCH_ROWS, knots)), np.zeros(length + PADDING)
    scratch[:2] = x, y
    _draw_spline(scratch, knots, length, drawn)
    assert drawn[:length] == pytest.approx(CubicSpline(x, y)(np.arange(length)), abs=1e-9)


def test_sax_gives_equally_likely_symbols_of_segment_means():
    assert sax_string(sax(np.array([0, 2, 4, 4, 6, 6, 8, 10]), 4, 4)) == "ABCD"
    word = sax(np.random.default_rng(0).normal(5, 3, 80_000), 80_000, 8)
    assert np.bincount(word)[1:] == pytest.approx([10_000] * 8, rel=0.03)


@given(st.lists(st.integers(1, 8), min_size=3, max_size=40).filter(lambda word: len(set(word)) > 1))
def test_statistics_are_those_of_the_shifted_windows(word):
    z = np.lib.stride_tricks.sliding_window_view(word, 3).ravel()
    expected = [z.mean(), z.var(ddof=1), z.std(ddof=1), stats.skew(z), stats.kurtosis(z, fisher=False)]
    assert window_statistics(np.array(word)) == pytest.approx(expected, abs=1e-9)


def test_features_are_found_under_their_view_and_a_flat_trial_has_some():
    stretched = np.random.default_rng(0).normal(size=(3, 1300)) * [[0], [1], [1]]
    features = trial_features(stretched)
    expected = window_statistics(sax(iceemdan(stretched[1])[2], 650, 7))
    assert statistics_in(features, View("hbr", 3, 650, 7)) == pytest.approx(expected, rel=1e-6)
    assert statistics_in(features, View("hbo", 1, 100, 5)).tolist() == [3, 0, 0, 0, 0]
