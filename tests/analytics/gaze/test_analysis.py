import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.gaze import Parameters, Stimulus, Thresholds, analyse
from analytics.gaze.indicators import INDICATORS, MEASURES, UNDERSTANDING_FEATURES
from analytics.gaze.recording import (
    Blinks,
    EyeSamples,
    Fixations,
    GazeRecording,
    Message,
    Saccades,
    Samples,
    Screen,
    Trial,
)

SCREEN = Screen(px_per_deg_x=50)
BOXES = np.array([[x, y, x + 100, y + 60] for y in (100, 160) for x in range(100, 700, 100)], float)
TEXT = Stimulus(BOXES, ["word"] * 12)
# The first line with one regression, a sweep that falls short, its correction, and the second line.
X = np.array([150, 250, 450, 350, 550, 650, 230, 150, 350, 550], float)
Y = np.array([130] * 6 + [190] * 4, float)
KINDS = ["forward"] * 2 + ["regression"] + ["forward"] * 2 + ["return_sweep"] * 2 + ["forward"] * 2


def of_events(x=X, y=Y, **changes):
    start = 250.0 * np.arange(len(x))
    fixations = Fixations.of(start, duration_ms=200, x=x, y=y, pupil=900)
    trials = (Trial("1", 0, 250 * len(x), "text"),)
    return replace(GazeRecording("test", "px", fixations=fixations, trials=trials, screen=SCREEN), **changes)


def of_samples(rate_hz=500, **changes):
    t = np.arange(0, 2500, 1000 / rate_hz)
    knots = (250 * np.arange(10)[:, None] + [0, 220]).ravel()
    noise = np.random.default_rng(0).normal(0, 0.5, (2, len(t)))
    x, y = [np.interp(t, knots, np.repeat(values, 2)) for values in (X, Y)] + noise
    return of_events(
        fixations=None, samples=Samples(t, {"left": EyeSamples(x, y, np.full(len(t), 4.0))}), **changes
    )


def first_trial(*arguments):
    return analyse(*arguments).trials.row(0, named=True)


def test_every_indicator_of_a_trial_worked_by_hand():
    recording = of_events(blinks=Blinks.of([2460], duration_ms=30))
    row = first_trial(recording, None, {"text": TEXT})
    amplitudes = np.hypot(np.diff(X), np.diff(Y)) / 50
    assert [row[indicator.name] for indicator in INDICATORS] == pytest.approx(
        [900, 1, 0.4, 10, 4, 200, 368, 154, 9, 3.6, 50, amplitudes.mean(), 1, 0.4, 2, 2500]
    )
    assert [row[feature.name] for feature in UNDERSTANDING_FEATURES] == pytest.approx(
        [10 / 48, 6 / 48, 1 / 48, (amplitudes / 0.05).std(ddof=1)]
    )
    assert row["unavailable"] is None


@pytest.mark.parametrize("recording", [of_events(), of_samples(), of_samples(60)])
@pytest.mark.parametrize("stimuli", [{"text": TEXT}, None])
def test_a_return_sweep_is_no_regression(recording, stimuli):
    analysis = analyse(recording, Parameters(direction="ltr"), stimuli)
    assert analysis.saccades["kind"].to_list() == KINDS
    assert analysis.fixations["regression"].arg_true().to_list() == [3]


def test_right_to_left_text_is_the_mirror_image():
    mirrored = Stimulus(np.column_stack([800 - BOXES[:, 2], BOXES[:, 1], 800 - BOXES[:, 0], BOXES[:, 3]]))
    analysis = analyse(of_events(800 - X), stimuli={"text": mirrored})
    assert analysis.saccades["kind"].to_list() == KINDS
    assert analysis.fixations["word"].to_list() == [0, 1, 3, 2, 4, 5, 7, 6, 8, 10]
    assert analyse(of_events(800 - X), Parameters(direction="rtl")).saccades["kind"].to_list() == KINDS


def test_a_long_move_back_along_one_line_is_a_regression():
    recording = of_events(np.array([100, 300, 500, 700, 110.0]), np.array([130, 135, 140, 145, 131.0]))
    assert first_trial(recording, Parameters(direction="ltr"))["regression_count"] == 1


def test_regressions_come_from_stated_directions_where_there_are_no_positions():
    saccades = Saccades.of([200, 450, 700], direction=["right", "left", "left"], amplitude_deg=[2, 1.5, 25])
    recording = of_events(*np.full((2, 4), np.nan), saccades=saccades)
    analysis = analyse(recording, Parameters(direction="ltr"))
    assert analysis.saccades["kind"].to_list() == ["forward", "regression", "return_sweep"]
    assert analysis.unavailable["fixation_x_px"] == "there are no gaze positions"
    assert [question.need for question in analysis.questions] == ["text_length"]


def test_the_saccade_that_a_device_wraps_around_a_blink_is_not_counted():
    saccades = Saccades.of([200, 450], duration_ms=50)
    assert (
        first_trial(of_events(saccades=saccades, blinks=Blinks.of([460], duration_ms=20)))["saccade_count"]
        == 1
    )


def test_fixations_that_touch_give_no_saccade_duration():
    touching = Fixations.of(250.0 * np.arange(10), duration_ms=249.8, x=X, y=Y)
    assert "saccade_duration_ms" in analyse(of_events(fixations=touching)).unavailable


def test_what_is_unknown_is_asked_for_and_answers_settle_it():
    recording = of_samples(screen=Screen(width_px=800, height_px=600))
    analysis = analyse(recording)
    questions = {question.need: question for question in analysis.questions}
    assert questions["screen_geometry"].fields == (
        "screen.width_mm",
        "screen.height_mm",
        "screen.distance_mm",
    )
    assert "regression_count" in questions["direction"].measures
    assert questions["word_boxes"].stimuli == ("text",)
    row = analysis.trials.row(0, named=True)
    assert (row["fixation_count"], row["saccade_amplitude_deg"], row["regression_count"]) == (10, None, None)

    answers = Parameters(screen=Screen(width_mm=200, height_mm=150, distance_mm=700))
    answered = analyse(recording, answers, {"text": TEXT})
    assert (answered.questions, answered.unavailable) == ((), {})
    assert answered.saccades["amplitude_deg"][0] == pytest.approx(np.degrees(25 / 700), rel=0.05)


@pytest.mark.parametrize(("sign", "direction"), [(1, "ltr"), (-1, "rtl")])
def test_enough_reading_shows_its_own_direction(sign, direction):
    x = sign * np.tile(np.arange(100, 700, 60.0), 5)
    row = first_trial(of_events(x, np.repeat(np.arange(5) * 60.0, 10)))
    assert (row["direction"], row["direction_from"], row["regression_count"]) == (direction, "gaze", 0)


def test_looking_around_shows_no_direction():
    assert first_trial(of_events(*np.random.default_rng(0).uniform(0, 600, (2, 500))))["direction"] is None


def test_a_trial_in_which_the_eye_was_never_seen_has_no_counts():
    t = np.arange(0, 2500, 2.0)
    analysis = analyse(
        replace(of_samples(), samples=Samples(t, {"left": EyeSamples(*np.full((3, len(t)), np.nan))}))
    )
    assert analysis.trials["fixation_count"].to_list() == analysis.trials["blink_count"].to_list() == [None]
    assert analysis.quality.loss == 1
    assert "high_loss" in [flag.code for flag in analysis.quality.flags]


def test_quality_is_measured():
    quality = analyse(of_samples()).quality
    assert (quality.rate_hz, quality.loss, quality.flags) == (500, 0, ())
    assert quality.precision_deg == pytest.approx(2 * 0.5 / 50, rel=0.1)


def test_a_webcam_gives_no_saccades_or_words():
    analysis = analyse(of_samples(30, device_class="webcam"), stimuli={"text": TEXT})
    assert "webcam" in analysis.unavailable["regression_count"]
    assert analysis.words.is_empty()


def test_markers_cut_trials():
    texts = {240: "SENTENCE", 990: "ENDSENTENCE", 1490: "-3 sentence", 1990: "ENDSENTENCE"}
    recording = of_events(messages=tuple(Message(*message) for message in texts.items()))
    trials = analyse(recording, Parameters(trial_start="Sentence", trial_end="ENDSENTENCE")).trials
    assert trials.select("trial", "fixation_count", "reading_duration_ms").rows() == [
        ("1.1", 3, 750),
        ("1.2", 2, 500),
    ]
    with pytest.raises(InputError, match='"GO"'):
        analyse(recording, Parameters(trial_start="GO"))


def test_an_eye_that_was_not_recorded_is_refused():
    with pytest.raises(InputError, match="right eye"):
        analyse(of_samples(), Parameters(eye="right"))


def test_parameters_survive_json():
    parameters = Parameters("ivt", Thresholds(ivt_deg_s=45), screen=Screen(width_mm=500), direction="rtl")
    assert Parameters.from_json(json.loads(json.dumps(parameters.to_json()))) == parameters


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"detector": "x"}, "detector"),
        ({"screen": {"distance_mm": 0}}, "distance_mm"),
        ({"colour": 1}, "colour"),
    ],
)
def test_bad_parameters_are_refused_by_name(stored, cause):
    with pytest.raises(InputError, match=cause):
        Parameters.from_json(stored)


@given(
    st.lists(st.tuples(*[st.floats(0, 900) | st.just(np.nan)] * 2), max_size=12),
    st.sampled_from(["auto", "adaptive", "ivt", "device"]),
    st.sampled_from([None, {"text": TEXT}]),
)
def test_each_indicator_has_a_value_or_a_reason(points, detector, stimuli):
    recording = of_events(*np.array(points, float).reshape(-1, 2).T)
    analysis = analyse(recording, Parameters(detector, direction="ltr"), stimuli)
    row = analysis.trials.row(0, named=True)
    for measure in MEASURES:
        assert (row[measure.name] is None) == (measure.name in analysis.unavailable)
    assert analysis.fixations.schema == analyse(of_events()).fixations.schema


def test_opening_a_recording_loads_nothing_slow():
    code = "import sys, analytics.gaze.recording, analytics.gaze.indicators; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "polars", "scipy"} & set(loaded.split())


def test_scattered_dropouts_split_no_event():
    recording = of_samples()
    recording.samples.eyes["left"].x[5::7] = np.nan
    analysis = analyse(recording, Parameters(direction="ltr"))
    assert (len(analysis.fixations), analysis.saccades["kind"].to_list()) == (10, KINDS)
    assert analysis.quality.loss == pytest.approx(1 / 7, abs=0.01)


def test_words_are_not_called_skipped_where_no_gaze_was_recorded():
    trials = (Trial("1", 0, 2500, "text"), Trial("2", 3000, 5000, "text"))
    words = analyse(of_events(trials=trials), stimuli={"text": TEXT}).words
    assert words["trial"].unique().to_list() == ["1"]


def test_regression_marks_are_unknown_without_positions_or_stated_directions():
    analysis = analyse(of_events(*np.full((2, 4), np.nan)), Parameters(direction="ltr"))
    assert analysis.fixations["regression"].is_null().all()
