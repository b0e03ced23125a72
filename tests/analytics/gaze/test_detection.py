from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.gaze import Thresholds, label_samples
from analytics.gaze.detection import detect
from analytics.gaze.labels import NAMES
from analytics.gaze.trace import Trace

DETECTORS = ["adaptive", "ivt", "idt"]
RATES_HZ = [30, 60, 120, 250, 500, 1000, 2000]


def staircase(rate_hz, noise_deg=0.01, jitter=0.0):
    """Ten fixations of 270 ms, with a 3 degree saccade of 30 ms between each two."""
    rng = np.random.default_rng(0)
    t = np.arange(0, 2970, 1000 / rate_hz)
    t += rng.uniform(-jitter, jitter, len(t)) * 1000 / rate_hz
    progress = np.clip((t % 300 - 270) / 30, 0, 1) * (t > 0)
    x = 3 * (np.maximum(t, 0) // 300 + (1 - np.cos(np.pi * progress)) / 2)
    return t, x + rng.normal(0, noise_deg, len(t)), rng.normal(0, noise_deg, len(t))


T, X, Y = staircase(500)


def count(labels, name):
    return sum(label == name for label, _ in groupby(labels))


@pytest.mark.parametrize("detector", DETECTORS)
@pytest.mark.parametrize("rate_hz", RATES_HZ)
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_the_same_events_are_found_at_any_rate(detector, rate_hz, jitter):
    labels = label_samples(*staircase(rate_hz, jitter=jitter), detector)
    # I-DT may spend its whole allowance on the tail of a saccade, and then split the fixation.
    splits = (0, 1) if detector == "idt" else (0,)
    assert (count(labels, "fixation"), count(labels, "saccade")) in [(10 + n, 9 + n) for n in splits]


@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_the_adaptive_detector_copes_with_noise(rate_hz):
    labels = label_samples(*staircase(rate_hz, noise_deg=0.15))
    assert (count(labels, "fixation"), count(labels, "saccade")) == (10, 9)


def test_a_millisecond_clock_at_2000_hz_changes_nothing():
    t, x, y = staircase(2000)
    assert (label_samples(np.floor(t), x, y) == label_samples(t, x, y)).all()


@pytest.mark.parametrize("detector", DETECTORS)
def test_a_jump_across_a_pause_is_no_saccade(detector):
    t = np.r_[0:300:2, 5000:5300:2]
    assert set(label_samples(t, 10.0 * (t > 300), np.zeros(len(t)), detector)) == {"fixation"}


@pytest.mark.parametrize(("lost_ms", "label"), [(4, "other"), (150, "blink"), (2000, "other")])
def test_only_a_loss_as_long_as_a_blink_is_one(lost_ms, label):
    t = np.arange(0, 3000, 2.0)
    x = np.where((t >= 500) & (t < 500 + lost_ms), np.nan, 0)
    assert set(label_samples(t, x, x)[np.isnan(x)]) == {label}


def test_the_lid_moving_is_part_of_the_blink():
    t = np.arange(0, 1000, 2.0)
    y = np.interp(t, [400, 440, 540, 600], [0, 8, 8, 0])
    y[(t > 440) & (t < 540)] = np.nan
    labels = label_samples(t, np.zeros(len(t)), y)
    assert [label for label, _ in groupby(labels)] == ["fixation", "blink", "fixation"]


def test_a_threshold_can_be_chosen():
    assert "saccade" not in label_samples(*staircase(500), "ivt", Thresholds(ivt_deg_s=500))


@given(
    st.lists(st.tuples(st.sampled_from([-50, 0, 1, 2, 4, 33, 900]), st.floats(-30, 30) | st.just(np.nan))),
    st.sampled_from(DETECTORS),
)
def test_no_event_is_made_of_missing_data(samples, detector):
    steps, x = np.array(samples, dtype=float).reshape(-1, 2).T
    labels = NAMES[detect(Trace.of(np.cumsum(steps), x, x), detector, Thresholds())]
    assert len(labels) == len(x)
    assert set(labels[np.isnan(x)]) <= {"blink", "other"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0, 1], [0], [0]), "one length"),
        (([np.nan], [0], [0]), "needs a time"),
        (([0], [0], [0], "x"), "no detector"),
        (([0], ["left"], [0]), "“x” must hold numbers, and holds 'left'"),
        ((T.astype("timedelta64[ms]"), X, Y), "not dates or time spans"),
        ((np.random.default_rng(0).permutation(T), X, Y), "Sort them"),
        ((T / 1000, X, Y), "in milliseconds"),
        ((T * 1000, X, Y), "in milliseconds"),
        ((T, 400 + 35 * X, Y), "not pixels"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        label_samples(*arguments)


@pytest.mark.parametrize("burst", [2, 3])
def test_samples_may_be_stamped_in_bursts(burst):
    place = np.arange(len(T)) % burst
    labels = label_samples(T - 1.97 * place, X, Y)
    assert (count(labels, "saccade"), np.mean(labels == label_samples(T, X, Y)) > 0.95) == (9, True)


def test_a_clock_may_restart():
    twice = label_samples(*(np.tile(values, 2) for values in (T, X, Y)))
    assert twice.tolist() == label_samples(T, X, Y).tolist() * 2


def test_a_masked_sample_is_lost():
    shut = (T > 400) & (T < 500)
    assert set(label_samples(T, np.ma.masked_where(shut, X), Y)[shut]) == {"blink"}


def test_a_spike_is_no_saccade():
    t, x, y = staircase(500)
    x[70] += 3
    assert count(label_samples(t, x, y), "saccade") == 9
