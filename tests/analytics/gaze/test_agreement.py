"""Agreement with the people who labelled the public sets."""

import numpy as np

from analytics.gaze import assign_lines, label_samples
from benchmarks.gaze import words
from benchmarks.gaze.datasets import carr_trials, lund_images
from benchmarks.gaze.events import kappas


def test_events_agree_with_the_coders(real_data):
    recordings = lund_images(real_data / "gaze")
    agreement = kappas([label_samples(r.t_ms, r.x_deg, r.y_deg) for r in recordings], recordings)
    assert agreement["fixation"] >= 0.84
    assert agreement["saccade"] >= 0.87


def test_lines_agree_with_the_gold_standard(real_data):
    trials = carr_trials(real_data / "gaze")
    shares = [np.mean(assign_lines(t.x, t.y, t.duration_ms, t.word_boxes) == t.line) for t in trials]
    assert np.mean(shares) >= 0.975
    assert min(shares) >= 0.8


def test_word_measures_match_the_reference(real_data):
    figures = words.measure(real_data / "gaze")
    assert figures["word_mismatches_where_defined_alike"] == 0
    assert figures["word_values_defined_alike"] > 0.95 * figures["word_values"]
