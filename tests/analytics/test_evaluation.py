import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from analytics.evaluation.metrics import classification_metrics, confusion_matrix
from analytics.evaluation.significance import Verdict, permutation_p_value, person_interval, shuffled_labels
from analytics.evaluation.splits import person_folds, trial_splits


def test_the_polygon_area_of_the_papers_best_run():
    found = classification_metrics(np.array([[26, 4], [3, 49]]))
    assert (round(found["polygon_area"], 4), round(found["precision"], 4)) == (0.8207, 0.9245)


@given(seed=st.integers(0, 999), classes=st.integers(2, 3))
def test_metrics_are_those_of_scikit_learn(seed, classes):
    labels, predictions = np.random.default_rng(seed).integers(0, classes, (2, 60))
    found = classification_metrics(confusion_matrix(labels, predictions, classes))
    scorers = {
        "sensitivity": metrics.recall_score,
        "precision": metrics.precision_score,
        "jaccard": metrics.jaccard_score,
        "f_measure": metrics.f1_score,
    }
    for name, scorer in scorers.items():
        assert found[name] == pytest.approx(
            scorer(labels, predictions, average="binary" if classes == 2 else "macro")
        )
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(labels, predictions))


@given(st.lists(st.sampled_from("ABCDEFGH"), min_size=10).filter(lambda people: len(set(people)) >= 3))
def test_every_person_is_held_out_whole_and_once(people):
    folds = person_folds(people)
    assert folds.any(axis=1).all()
    assert (folds.sum(axis=0) == 1).all()
    assert len(set(zip(people, folds.argmax(axis=0), strict=True))) == len(set(people))


def test_trial_splits_keep_the_shares_of_the_classes():
    labels = np.repeat([0, 1], [101, 173])
    assert [np.bincount(labels[test]).tolist() for test in trial_splits(labels, 0.3, 2)] == [[30, 52]] * 2


def test_shuffles_respect_people():
    people = np.repeat([0, 1, 2], 4)
    mixed = shuffled_labels(np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1]), people, 20).reshape(20, 3, 4)
    assert (mixed.sum(axis=2) == [3, 0, 2]).all()
    assert len(np.unique(mixed, axis=0)) > 5
    whole = shuffled_labels(people * 10, people, 20).reshape(20, 3, 4)
    assert not np.ptp(whole, axis=2).any()
    assert len(np.unique(whole, axis=0)) > 2


def test_the_interval_covers_the_truth_when_people_differ():
    random, people = np.random.default_rng(0), np.repeat(np.arange(6), 30)
    draws = (random.normal(0, 1, 6)[people] + random.normal(size=180) for _ in range(1000))
    covered = [low < 0 < high for low, high in (person_interval(values, people) for values in draws)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_signal_takes_both_a_small_p_value_and_a_tenth_less_error():
    assert permutation_p_value(0.2, np.array([0.1, 0.2, 0.3])) == 3 / 4
    cases = [(0.36, 0.4, 0.005), (0.37, 0.4, 0.005), (0.1, 0.4, 0.01), (0, 0, 0.005)]
    assert [Verdict(*case).has_signal for case in cases] == [True, False, False, False]
