from dataclasses import replace

import mne
import numpy as np
import pytest

from analytics.errors import InputError
from analytics.formats.nirs import read_nirs
from analytics.formats.nirs.answers import read_answers
from analytics.nirs import Haemoglobin, Marker, haemoglobin
from analytics.nirs.cleaning import band_pass, correct_motion
from analytics.nirs.labels import Answer, label_of
from analytics.nirs.quality import channel_quality
from analytics.nirs.trials import Trial, TrialRule, find_trials, stretch
from analytics.simulation.nirs import SimulatedStudy

STUDY = SimulatedStudy(people=1, trials=2, channels=5)
TIME_S = np.arange(2000) / 10


@pytest.fixture(scope="module")
def recording():
    return next(STUDY.participants())[0]


@pytest.mark.parametrize("motion_correction", [False, True])
def test_haemoglobin_is_what_mne_makes_of_the_same_file(tmp_path, motion_correction):
    (path,), _ = STUDY.write(tmp_path)
    density = mne.preprocessing.nirs.optical_density(mne.io.read_raw_snirf(path, verbose="error"))
    if motion_correction:
        density = mne.preprocessing.nirs.tddr(density)
    expected = mne.preprocessing.nirs.beer_lambert_law(density, ppf=4)
    found = haemoglobin(read_nirs(path), ppf=4, motion_correction=motion_correction)
    for name, molar in zip(expected.ch_names, expected.get_data(), strict=True):
        assert found[name] == pytest.approx(molar * 1e6, abs=1e-6)


def test_scalp_coupling_is_mnes(tmp_path):
    (path,), _ = STUDY.write(tmp_path)
    density = mne.preprocessing.nirs.optical_density(mne.io.read_raw_snirf(path, verbose="error"))
    expected = mne.preprocessing.nirs.scalp_coupling_index(density)[::2]
    assert [channel.coupling for channel in channel_quality(read_nirs(path))] == pytest.approx(expected)


def test_a_missing_sample_spoils_only_itself(recording):
    values = recording.values.copy()
    values[0, 0, 50] = np.nan
    found = haemoglobin(replace(recording, values=values), motion_correction=True, low_hz=0.01, high_hz=0.5)
    assert np.argwhere(np.isnan(found.micromolar)).tolist() == [[0, 0, 50], [0, 1, 50], [0, 2, 50]]


def test_the_filter_keeps_its_band_in_place_and_drops_the_rest():
    slow, wanted, pulse = (np.sin(2 * np.pi * hz * TIME_S) for hz in (0.002, 0.1, 1.2))
    assert band_pass(slow + wanted + pulse, 10, 0.03, 0.4)[400:-400] == pytest.approx(
        wanted[400:-400], abs=0.02
    )
    with pytest.raises(InputError, match="between 0 and 5 Hz"):
        band_pass(wanted, 10, None, 6)


def test_motion_correction_removes_a_shift():
    corrected = correct_motion(np.sin(TIME_S)[None] + 30 * (TIME_S > 100), 10)[0]
    assert abs(corrected[1100:].mean() - corrected[:900].mean()) < 3


def test_quality_names_what_is_wrong_with_each_channel(recording):
    values = recording.values.copy()
    values[1] = 1 + np.random.default_rng(0).normal(0, 0.01, values[1].shape)
    values[2] = np.minimum(values[2], np.quantile(values[2], 0.8, axis=-1, keepdims=True))
    values[3, :, :200] = np.nan
    values[4] = 0
    found = [channel.problems for channel in channel_quality(replace(recording, values=values))]
    assert found == [
        [],
        ["poor scalp coupling"],
        ["saturated"],
        ["missing samples"],
        ["flat", "poor scalp coupling"],
    ]


def test_a_lost_end_marker_costs_one_trial_and_keeps_the_numbering():
    starts = [Marker("a", onset_s) for onset_s in (10, 10, 30, 50, 190)]
    trials = find_trials(
        [*starts, Marker("b", 20), Marker("b", 65), Marker("b", 260)], TIME_S, TrialRule(["a"], "b")
    )
    assert [(trial.number, trial.end_s, trial.problem) for trial in trials] == [
        (1, 20, ""),
        (2, 30, "no end marker"),
        (3, 65, ""),
        (4, 260, "outside the recording"),
    ]


def test_trials_last_as_told_or_as_their_marker_says():
    markers = [Marker("a", 10, 5), Marker("b", 30), Marker("c", 50)]
    assert [trial.end_s for trial in find_trials(markers, TIME_S, TrialRule(["a", "b"], duration_s=8))] == [
        18,
        38,
    ]
    own = find_trials(markers, TIME_S, TrialRule(["a", "b"]))
    assert [(trial.end_s, trial.problem) for trial in own] == [(15, ""), (30, "no duration")]


def test_stretching_follows_the_clock_and_bridges_only_small_gaps():
    values = np.tile(TIME_S + 7, (1, 3, 1))
    values[0, 1, 120:130] = values[0, 2, 105:190] = np.nan
    stretched = stretch(Haemoglobin(("A",), TIME_S + 7, values), Trial(1, "a", 17.05, 27.05))
    assert stretched[0, :2] == pytest.approx(np.tile(np.linspace(17.05, 27.05, 1300), (2, 1)))
    assert np.isnan(stretched[0, 2]).all()


def test_answers_as_people_type_them(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Our study\nSubject;Trial;Correct;SAS\nP1;1;Yes;8\n\nP1;2;0,0;\nP1;3;;4,5\n"
    )
    assert read_answers(tmp_path / "a.csv") == [
        Answer("P1", 1, True, 8),
        Answer("P1", 2, False, None),
        Answer("P1", 3, None, 4.5),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("P1,0,1,5", "Row 2: the trial"),
        ("P1,1,B,5", "“B” does not say"),
        ("P1,1,1,11", "rating 11"),
        ("P1,1,1,5\np1,1,0,5", "Row 3 gives trial 1"),
    ],
)
def test_a_wrong_answer_row_is_named(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"participant,trial,correct,rating\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_answers(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("correct", "rating", "labels"),
    [
        (True, 8, [1, 2, 1]),
        (True, 7, [1, 1, None]),
        (False, 5, [0, 1, None]),
        (False, 4, [0, 0, 0]),
        (True, 4, [1, 0, None]),
        (None, 1, [None, 0, None]),
        (False, None, [0, None, None]),
    ],
)
def test_the_three_labelings(correct, rating, labels):
    assert [
        label_of(Answer("P", 1, correct, rating), name) for name in ("answer", "rating", "both")
    ] == labels
