import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analytics.errors import InputError
from analytics.estimators import ChannelSearchKNN
from analytics.nirs import analysis
from analytics.nirs.analysis import Analysis, Dataset
from analytics.nirs.features import FEATURES, statistics_in
from analytics.nirs.report import evaluate
from analytics.nirs.search import Splits, channel_combinations, correct_counts
from analytics.nirs.settings import PAPER_STATISTICS, SearchSettings, View
from analytics.simulation.nirs import PLANTED_CHANNEL, SimulatedStudy
from benchmarks.harness import ROOT
from benchmarks.nirs.honesty import simulated_dataset

VIEW = View("hbr", 3, 1300, 8)
ONE_VIEW = SearchSettings(["hbr"], [3])


def noise(seed=0, people=10, trials=12, channels=5, classes="ab"):
    random = np.random.default_rng(seed)
    features = np.zeros((people * trials, channels), FEATURES)
    for field in FEATURES.names:
        features[field] = random.normal(size=features[field].shape)
    labels, durations_s = (
        random.integers(0, len(classes), len(features)),
        random.uniform(20, 60, len(features)),
    )
    return Dataset(
        features, "ABCDEFGH"[:channels], labels, classes, np.arange(len(labels)) // trials, durations_s
    )


def planted(dataset, statistics=PAPER_STATISTICS):
    statistics_in(dataset.features, VIEW)[:, 1, statistics] += 3 * dataset.labels[:, None]
    return dataset


def test_combinations_are_the_papers_and_bounded_for_many_channels():
    assert len(channel_combinations(20, 4)) == 6195
    assert [len(channel_combinations(channels, 4)[-1]) for channels in (2, 40, 116, 300)] == [2, 3, 2, 1]


@given(seed=st.integers(0, 999), classes=st.integers(2, 3), k=st.integers(1, 9))
def test_scores_are_those_of_scikit_learn(seed, classes, k):
    random = np.random.default_rng(seed)
    features, labelings = random.normal(size=(30, 3, 2)), random.integers(0, classes, (70, 30))
    people, training = np.arange(30) % 4, np.arange(30) >= 6
    (correct,) = correct_counts(features, [(0, 2)], labelings, Splits.by_person(training[None], people), 9)
    table, labels = features[training][:, [0, 2]].reshape(-1, 4), labelings[seed % 70, training]
    expected = cross_val_predict(
        KNeighborsClassifier(k), table, labels, groups=people[training], cv=LeaveOneGroupOut()
    )
    assert correct[0, k - 1, seed % 70] == np.sum(expected == labels)


def test_each_fold_is_what_a_model_fitted_without_its_people_gives():
    dataset = noise(classes="abc")
    report = evaluate(dataset, ONE_VIEW, shuffles=0)
    features = statistics_in(dataset.features, VIEW)[..., PAPER_STATISTICS]
    folds, shares = (np.array(report["estimates"][key]) for key in ("fold", "shares"))
    for fold, chosen in enumerate(report["folds"]):
        known = folds != fold
        assert not set(dataset.people[known]) & set(dataset.people[~known])
        model = ChannelSearchKNN().fit(features[known], dataset.labels[known], dataset.people[known])
        assert (chosen["channels"], chosen["k"]) == ([dataset.channels[i] for i in model.channels_], model.k_)
        assert shares[~known] == pytest.approx(model.predict_proba(features[~known]))


@pytest.mark.parametrize("forward_selection", [False, True])
def test_a_shuffle_scores_what_a_whole_run_on_its_labels_would(forward_selection):
    dataset, settings = noise(), SearchSettings(imfs=[1], forward_selection=forward_selection)
    shuffled = replace(dataset, labels=Analysis(dataset, settings, 3).labelings[2])
    expected = evaluate(shuffled, settings, 0)["held_out"]["accuracy"]
    assert evaluate(dataset, settings, 3)["shuffled_accuracies"][1] == pytest.approx(expected)


def test_the_report_is_the_same_however_the_work_is_cut(monkeypatch):
    whole = evaluate(noise(), ONE_VIEW, 20)
    monkeypatch.setattr(analysis, "DISTANCES_PER_STEP", 200**2 * 7)
    assert Analysis(noise(), ONE_VIEW, 20).search_steps == 5
    assert json.dumps(evaluate(noise(), ONE_VIEW, 20)) == json.dumps(whole)


def test_noise_is_at_chance_while_the_papers_protocol_flatters_it():
    reports = [evaluate(noise(seed), SearchSettings(imfs=[1, 2], seed=seed)) for seed in range(6)]
    assert np.mean([report["held_out"]["balanced_accuracy"] for report in reports]) == pytest.approx(
        0.5, abs=0.05
    )
    assert not any(report["has_signal"] for report in reports)
    assert all(report["paper_protocol"]["shuffled_accuracy"] > 0.7 for report in reports)


def test_knowing_the_person_is_no_signal():
    dataset = noise()
    dataset.labels[:] = dataset.people % 2
    dataset.features["sax"] += (
        np.random.default_rng(0)
        .normal(0, 5, (10, *dataset.features["sax"].shape[1:]))[dataset.people]
        .astype("f4")
    )
    report = evaluate(dataset, ONE_VIEW)
    assert report["paper_protocol"]["accuracy"] > 0.95
    assert not report["has_signal"]


def test_a_planted_effect_is_found_in_its_channel_and_view():
    report = evaluate(planted(noise(classes="abc")))
    assert report["has_signal"]
    assert report["p_value"] == 1 / 256
    assert {(fold["chromophore"], fold["imf"], "B" in fold["channels"]) for fold in report["folds"]} == {
        ("hbr", 3, True)
    }
    assert min(scores["accuracy"] for scores in report["classifiers"].values()) > 0.85


def test_forward_selection_starts_from_the_statistic_that_tells():
    report = evaluate(planted(planted(noise(), [3]), [3]), replace(ONE_VIEW, forward_selection=True), 0)
    assert report["final"]["statistics"] == ["skewness"]


def test_reading_time_alone_is_a_baseline():
    dataset = noise()
    dataset.durations_s[:] = 60 - 30 * dataset.labels + dataset.durations_s / 10
    assert evaluate(dataset, ONE_VIEW, 0)["baselines"]["reading_time"]["accuracy"] == 1


def test_an_effect_in_the_light_of_one_channel_is_found():
    study = SimulatedStudy(people=5, trials=12, channels=3)
    report = evaluate(simulated_dataset(study))
    assert report["has_signal"]
    assert study.pairs[PLANTED_CHANNEL] in report["final"]["channels"]


@pytest.mark.parametrize(
    ("dataset", "cause"), [(noise(people=2), "at least 3 people"), (noise(classes="a"), "two classes")]
)
def test_too_little_data_gets_a_plain_message(dataset, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(dataset)


def test_the_estimator_works_in_a_pipeline_with_named_classes():
    table = np.random.default_rng(0).normal(size=(60, 4))
    table[:30, 2] += 10
    names = np.repeat(["yes", "no"], 30)
    pipeline = make_pipeline(StandardScaler(), ChannelSearchKNN()).fit(table[::2], names[::2])
    assert pipeline[-1].channels_ == (2,)
    assert pipeline.score(table[1::2], names[1::2]) == 1


def test_the_example_in_the_guide_runs(tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/fnirs.md").read_text(), re.DOTALL)
    SimulatedStudy(people=3, trials=8, channels=1).write(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert (names["imfs"].shape, names["report"]["trials"]) == ((3, 6, 1300), 24)
