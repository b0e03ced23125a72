from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.gaze import analyse
from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.gaze.webcam.fixations import MAX_STEP_MS, MIN_FIXATION_MS, find_fixations
from analytics.gaze.webcam.quality import judge
from analytics.gaze.webcam.recording import (
    CAMERA_OFF,
    NO_FACE,
    PAUSED,
    TRACKING,
    recording_of_visit,
    webcam_recording,
)
from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit import Block, BlockKind, Visit
from analytics.visit.wire import Table, encode_batch
from benchmarks.webcam.readers import read_recordings

WINDOW = (1600, 900)
BOXES = [(300, top, 1300, top + 280) for top in (0, 300, 600, 900)]


def staring(start_ms, end_ms, x=800, y=440, step_ms=40):
    t_ms = np.arange(start_ms, end_ms, step_ms)
    return np.column_stack([t_ms, np.random.default_rng(0).normal((x, y), 15, (len(t_ms), 2))])


def visit_with(gaze, camera=((0, TRACKING, 40),), scroll=(), **others):
    visit = Visit.from_arrays(np.empty((0, 3)), np.reshape(scroll, (-1, 2)), BOXES, WINDOW, 20_000)
    tables = {Table.GAZE: gaze, Table.CAMERA: camera} | {Table[k.upper()]: v for k, v in others.items()}
    return replace(visit, tables=visit.tables | {k: np.array(v, np.int32) for k, v in tables.items()})


@pytest.mark.parametrize("rate_hz", [10, 15, 30])
@pytest.mark.parametrize("noise_px", [10, 40])
def test_fixations_are_found_in_noisy_irregular_samples(rate_hz, noise_px):
    random = np.random.default_rng(1)
    places = np.column_stack([200 + 300 * (np.arange(100) % 4), 100 + 5 * np.arange(100)])
    t_ms = np.cumsum(random.uniform(0.6, 1.4, 50 * rate_hz) * 1000 / rate_hz)
    t_ms = t_ms[t_ms < 50_000]
    points = places[(t_ms // 500).astype(int)] + random.normal(0, noise_px, (len(t_ms), 2))

    found = find_fixations(t_ms, *points.T)

    assert 92 <= len(found) <= 108
    truth = places[((found.start_ms + found.duration_ms / 2) // 500).astype(int).clip(max=99)]
    assert np.median(np.hypot(found.x - truth[:, 0], found.y - truth[:, 1])) < 0.7 * noise_px


def test_a_wild_sample_does_not_move_a_fixation():
    t_ms, x, y = staring(0, 1000).T
    x[12] = 5000
    assert np.abs(find_fixations(t_ms, x, y).x - 800).max() < 20


@given(st.lists(st.tuples(st.integers(0, 400), st.just(np.nan) | st.floats(-1e9, 1e9)), max_size=80))
def test_fixations_never_overlap_or_span_a_gap(rows):
    steps_ms, x = np.reshape(rows, (-1, 2)).T
    t_ms = np.cumsum(steps_ms)
    found = find_fixations(t_ms, x, np.zeros_like(x))
    assert (found.duration_ms >= MIN_FIXATION_MS).all()
    assert (found.end_ms[:-1] <= found.start_ms[1:]).all()
    seen_ms = t_ms[np.isfinite(x)]
    for start_ms, end_ms in zip(found.start_ms, found.end_ms, strict=True):
        inside_ms = seen_ms[(seen_ms >= start_ms) & (seen_ms < end_ms)]
        assert np.diff(inside_ms, append=end_ms).max() <= MAX_STEP_MS


def test_a_visit_becomes_a_recording_with_its_measured_rate_and_accuracy():
    camera = [(0, PAUSED, 0), (2000, TRACKING, 94), (9000, NO_FACE, 94), (10_000, CAMERA_OFF, 0)]
    recording = recording_of_visit(visit_with(staring(0, 9000), camera, blinks=[(5000, 150)]))
    assert (recording.device_class, recording.rate_hz, recording.accuracy_px) == ("webcam", 25, 94)
    assert recording.accuracy_deg == pytest.approx(2, abs=0.01)
    assert [(trial.start_ms, trial.end_ms) for trial in recording.trials] == [(2000, 10_000)]
    assert recording.samples.t_ms[0] == 2000
    assert recording.blinks.start_ms.tolist() == [4850]


@pytest.mark.parametrize("camera", [np.empty((0, 3)), [(0, PAUSED, 0), (4000, CAMERA_OFF, 0)]])
def test_a_camera_that_never_tracked_is_no_data_rather_than_poor_data(camera):
    assert analyse_gaze(visit_with(np.empty((0, 3)), camera)) is None


def test_calibrating_again_rescues_the_rest_of_a_visit():
    gaze = analyse_gaze(visit_with(staring(0, 20_000), [(0, TRACKING, 600), (12_000, TRACKING, 50)]))
    assert gaze.quality.error_px == 50
    assert gaze.block_s.sum() == pytest.approx(8, abs=0.2)


@pytest.mark.parametrize(
    ("samples", "end_ms", "size_px", "error_px", "problem"),
    [
        (staring(0, 9000, step_ms=100), 9000, WINDOW, 200, None),
        (staring(0, 9000), 9000, WINDOW, 201, "the calibration was too rough"),
        (staring(0, 9000, x=200), 9000, (390, 844), 150, "the calibration was too rough"),
        (staring(0, 9000), 9000, WINDOW, None, "its accuracy was not measured"),
        (staring(0, 9000, step_ms=400), 9000, WINDOW, 50, "the camera was too slow"),
        (staring(0, 2000), 2000, WINDOW, 50, "it is too short"),
        (staring(0, 4000), 9000, WINDOW, 50, "the eyes were mostly out of view"),
        (staring(0, 0), 9000, WINDOW, 50, "the eyes were mostly out of view"),
        (staring(0, 9000, y=1200), 9000, WINDOW, 50, "gaze was mostly off the screen"),
        (staring(0, 9000) * (1, 0, 0), 9000, WINDOW, 50, "the picture was frozen"),
    ],
)
def test_the_gate_names_what_is_wrong(samples, end_ms, size_px, error_px, problem):
    quality = judge(webcam_recording(samples, [(0, end_ms)], size_px, error_px))
    assert quality.problems == ((problem,) if problem else ())


def test_time_goes_to_the_block_that_scrolling_brought_under_the_gaze():
    gaze = analyse_gaze(visit_with(staring(0, 20_000), scroll=[(0, 0), (5000, 600)]))
    assert gaze.heat.shape == (4, 64)
    assert gaze.block_s == pytest.approx([0, 5, 0, 15], abs=0.3)


def test_a_larger_error_spreads_the_same_time_further():
    sharp, rough = (analyse_gaze(visit_with(staring(0, 20_000), [(0, TRACKING, px)])) for px in (30, 190))
    assert sharp.block_s == pytest.approx([0, 20, 0, 0], abs=0.1)
    assert rough.block_s.sum() == pytest.approx(20, abs=0.1)
    assert min(rough.block_s[[0, 2]]) > 2


def test_gaze_far_out_in_the_margin_earns_no_block_anything():
    assert not analyse_gaze(visit_with(staring(0, 20_000, x=50))).heat.any()


def test_a_poor_recording_has_no_heat_and_no_scan_path():
    gaze = analyse_gaze(visit_with(staring(0, 20_000), [(0, TRACKING, 400)]))
    assert not gaze.quality.is_usable
    assert not gaze.heat.any()
    assert not len(gaze.fixations)


@pytest.mark.parametrize("habit", [Habit.CAREFUL, Habit.DISTRACTED, Habit.PHONE])
def test_simulated_gaze_finds_its_way_back_to_the_blocks_that_were_read(habit):
    blocks = [Block(text_hash=n, words=120) for n in range(12)]
    reading = simulate_reading(blocks, habit, 0, appeal=[0.2, 2, 0.5] * 4)
    gaze = analyse_gaze(Visit.from_batches(map(encode_batch, with_webcam(reading, 0, error_px=80))))
    start_ms, end_ms, _, _, block = reading.looks.T
    assert (gaze.quality.error_px, round(gaze.quality.rate_hz)) == (80, 26)
    assert np.corrcoef(gaze.block_s, np.bincount(block, end_ms - start_ms, 12))[0, 1] > 0.9


def test_blank_space_after_a_heading_does_not_heat_its_last_word():
    blocks = [
        Block(text_hash=n, words=80) if n % 2 else Block("", n, kind=BlockKind.HEADING, words=3)
        for n in range(20)
    ]
    batches = with_webcam(simulate_reading(blocks, Habit.CAREFUL, 0), 0)
    gaze = analyse_gaze(Visit.from_batches(map(encode_batch, batches)))
    along_headings = gaze.heat[::2].sum(axis=0)
    assert along_headings[-8:].sum() < 0.2 * along_headings.sum()
    assert gaze.block_s[::2].sum() < 0.12 * gaze.block_s.sum()


def test_the_lab_analysis_takes_a_webcam_recording_and_says_what_it_lacks():
    analysis = analyse(recording_of_visit(visit_with(staring(0, 20_000))))
    assert any("pupil" in indicator for indicator in analysis.unavailable)


def test_every_real_recording_goes_through_and_the_gate_keeps_most(real_data):
    usable = []
    for recording in read_recordings(real_data / "gaze/webcam/webqamgaze"):
        samples = recording.samples.eyes["combined"]
        rows = np.column_stack([recording.samples.t_ms, samples.x, samples.y])
        assert np.isfinite(analyse_gaze(visit_with(rows)).heat).all()
        usable.append(judge(recording).is_usable)
    assert 0.6 < np.mean(usable) < 0.95
