import dataclasses
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analytics.errors import InputError
from analytics.estimators import ChannelSearchKNN
from analytics.models import Model, Settings, apply, train
from analytics.nirs import analysis, haemoglobin
from analytics.nirs.analysis import Analysis, LabelledSignals
from analytics.nirs.dataset import build_dataset
from analytics.nirs.features import statistics_in
from analytics.nirs.search import Splits, channel_combinations, correct_counts
from analytics.nirs.settings import PAPER_STATISTICS, View
from analytics.nirs.trials import TrialRule, find_trials
from analytics.simulation.datasets import simulated_signals
from analytics.simulation.nirs import END, PLANTED_CHANNEL, START, SimulatedStudy
from benchmarks.harness import ROOT
from benchmarks.nirs.honesty import simulated_dataset

VIEW = View("hbr", 3, 1300, 8)
ONE_VIEW = Settings(chromophores=["hbr"], imfs=[3], shuffles=100)
UNTESTED = replace(ONE_VIEW, shuffles=0)


def noise(seed=0, people=10, channels=5, classes="ab"):
    dataset = simulated_signals(people, 12, channels, effect=0, seed=seed)
    dataset.labels[:] = np.random.default_rng(seed + 99).choice(list(classes), len(dataset))
    return dataset


def planted(dataset, statistics=PAPER_STATISTICS):
    statistics_in(dataset.signals, VIEW)[:, 1, statistics] += 3 * LabelledSignals.of(dataset).labels[:, None]
    return dataset


def evaluate(dataset, settings=None):
    return train("comprehension", dataset, settings).report


def analysis_of(dataset, settings):
    return Analysis(LabelledSignals.of(dataset), settings.search, settings.shuffles)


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
    dataset = planted(noise(classes="abc"), [2])
    report, model = train("comprehension", dataset, ONE_VIEW)
    features = statistics_in(dataset.signals, VIEW)[..., PAPER_STATISTICS]
    shares = np.array([list(estimate.shares.values()) for estimate in model.held_out])
    for out, chosen in zip(analysis_of(dataset, ONE_VIEW).held_out, report["figures"]["folds"], strict=True):
        assert not set(dataset.people[out]) & set(dataset.people[~out])
        knn = ChannelSearchKNN().fit(features[~out], dataset.labels[~out], dataset.people[~out])
        assert (chosen["channels"], chosen["k"]) == ([dataset.channels[i] for i in knn.channels_], knn.k_)
        assert shares[out] == pytest.approx(knn.predict_proba(features[out]))
    strangers = planted(noise(1, classes="abc"), [2])
    knn = ChannelSearchKNN().fit(features, dataset.labels, dataset.people)
    expected = knn.predict(statistics_in(strangers.signals, VIEW)[..., PAPER_STATISTICS])
    assert [estimate.value for estimate in apply(model, strangers).estimates] == expected.tolist()


def test_a_training_persons_further_trial_is_not_judged_by_their_own():
    dataset = planted(noise())
    dataset.source = "pilot"
    model = train("comprehension", dataset, replace(ONE_VIEW, max_k=1)).model
    model.arrays["labels_"][:12] ^= 1  # Only their own trials would now mislead
    again = dataset.select(np.arange(12))
    again.trials = again.trials + " again"
    assert np.mean([one.value for one in apply(model, again).estimates] == again.labels) > 0.8


@pytest.mark.parametrize("forward_selection", [False, True])
def test_a_shuffle_scores_what_a_whole_run_on_its_labels_would(forward_selection):
    dataset, settings = (
        noise(channels=3),
        Settings(imfs=[1], forward_selection=forward_selection, shuffles=100),
    )
    ratios = evaluate(dataset, settings)["charts"][-1]["series"][0]["x"]
    dataset.labels[:] = np.array(["a", "b"])[analysis_of(dataset, settings).labelings[2]]
    assert ratios[1] == pytest.approx(1 - evaluate(dataset, replace(settings, shuffles=0))["error_cut"])


def test_the_report_is_the_same_however_the_work_is_cut(monkeypatch):
    whole = evaluate(noise(), ONE_VIEW)
    monkeypatch.setattr(analysis, "DISTANCES_PER_STEP", 200**2 * 7)
    assert analysis_of(noise(), ONE_VIEW).search_steps == 5
    assert json.dumps(evaluate(noise(), ONE_VIEW)) == json.dumps(whole)


def test_noise_is_at_chance_while_the_papers_protocol_flatters_it():
    reports = [evaluate(noise(seed), Settings(imfs=[1, 2], seed=seed)) for seed in range(6)]
    assert np.mean([one["figures"]["balanced_accuracy"] for one in reports]) == pytest.approx(0.5, abs=0.05)
    assert not any(report["has_signal"] for report in reports)
    assert all(report["figures"]["paper_shuffled_accuracy"] > 0.7 for report in reports)


def test_knowing_the_person_is_no_signal():
    dataset, person = noise(), np.arange(120) // 12
    dataset.labels[:] = person % 2
    habits = np.random.default_rng(0).normal(0, 5, (10, *dataset.signals["sax"].shape[1:]))
    dataset.signals["sax"] += habits[person].astype("f4")
    report = evaluate(dataset, ONE_VIEW)
    assert report["figures"]["paper_accuracy"] > 0.95
    assert not report["has_signal"]


def test_a_planted_effect_is_found_in_its_channel_and_view():
    report = evaluate(planted(noise(classes="abc")))
    assert (report["has_signal"], report["p_value"]) == (True, 1 / 200)
    found = report["figures"]
    choices = {(fold["chromophore"], fold["imf"], "S2_D1" in fold["channels"]) for fold in found["folds"]}
    assert choices == {("hbr", 3, True)}
    assert min(found["metrics"][name]["accuracy"] for name in ("SVM", "LDA", "Decision tree")) > 0.85


def test_forward_selection_starts_from_the_statistic_that_tells():
    report = evaluate(planted(planted(noise(), [3]), [3]), replace(UNTESTED, forward_selection=True))
    assert report["figures"]["final"]["statistics"] == ["skewness"]


def test_reading_time_alone_is_a_baseline():
    dataset = noise()
    dataset.durations_s[:] = 60 - 30 * (dataset.labels == "a") + dataset.durations_s / 10
    errors = {baseline["key"]: baseline["error"] for baseline in evaluate(dataset, UNTESTED)["baselines"]}
    assert errors["reading_time"] == 0


def test_an_effect_in_the_light_of_one_channel_is_found_and_only_like_recordings_are_estimated():
    study = SimulatedStudy(people=5, trials=12, channels=3)
    report, model = train("comprehension", simulated_dataset(study))
    model = Model.from_bytes(model.to_bytes())
    assert report["has_signal"]
    assert study.pairs[PLANTED_CHANNEL] in model.card.signal_choice.channels
    ((recording, _),) = SimulatedStudy(people=1, trials=1, channels=3, seed=5).participants()
    (trial,) = find_trials(recording.markers, recording.time_s, TrialRule([START], END))

    def applied(changes, preprocessing, method="iceemdan"):
        signals = haemoglobin(dataclasses.replace(recording, **changes), **preprocessing)
        return apply(model, build_dataset([("N1", signals, trial, None)], signals.pairs, method))

    assert [(one.person, one.held_out) for one in applied({}, {}).estimates] == [("N1", False)]
    for arguments, cause in [
        (({"pairs": ("S9_D9", *recording.pairs[1:])}, {}), "S1_D1"),
        (({"distance_mm": recording.distance_mm / 3}, {}), "montage differs.*10 mm here"),
        (({"time_s": recording.time_s * 2}, {}), "Hz"),
        (({}, {"high_hz": 0.5}), "high edge is off in the model, and 0.5 here"),
        (({}, {}, "emd"), "decomposition is iceemdan"),
    ]:
        with pytest.raises(InputError, match=cause):
            applied(*arguments)


@pytest.mark.parametrize(
    ("dataset", "cause"),
    [
        (noise(people=2), "at least 3"),
        (noise(classes="a"), "two classes"),
        (noise(classes="abcd"), "at most 3"),
    ],
)
def test_data_that_cannot_be_searched_gets_a_plain_message(dataset, cause):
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
