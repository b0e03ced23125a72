import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.formats.table import read_table
from analytics.gaze.indicators import MEASURES
from analytics.models import (
    KINDS,
    Dataset,
    Model,
    Settings,
    apply,
    feature_dataset,
    read_labels,
    train,
    trajectory_dataset,
)
from analytics.models.features import label_of
from analytics.simulation.datasets import simulated_for, simulated_trajectories

QUICK = Settings(shuffles=100, splits=2)


def simulated(kind, people=None, **options):
    return simulated_for(kind, people or (30 if kind == "ability" else 12), **options)


@cache
def trained(kind):
    report, model = train(kind, simulated(kind), QUICK)
    return report, Model.from_bytes(model.to_bytes())


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_gives_training_people_their_held_out_estimates(kind):
    report, model = trained(kind)
    assert json.loads(json.dumps(report, allow_nan=False))["has_signal"]
    assert len(report["baselines"]) == 3
    assert apply(model, simulated(kind)).estimates == model.held_out
    # Another study's P01 is someone else.
    strangers = apply(model, simulated(kind, seed=1)).estimates
    assert len(strangers) == len(model.held_out)
    assert not any(estimate.held_out for estimate in strangers)


@pytest.mark.parametrize("kind", KINDS)
def test_random_labels_give_no_signal_and_no_estimates(kind):
    dataset = simulated(kind, effect=0)
    report, model = train(kind, dataset, QUICK)
    assert report["summary"].startswith("No signal")
    assert model.held_out == []
    with pytest.raises(InputError, match="no signal"):
        apply(model, dataset)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", [{}, {"P01": 2, "P02": 3}])
def test_too_few_people_get_a_plain_message(kind, labels):
    with pytest.raises(InputError, match="Too few people"):
        train(kind, simulated(kind).with_labels(labels))


def test_neighbours_are_other_peoples_and_explain_the_shares():
    for estimate in trained("trajectory_knn")[1].held_out:
        assert estimate.person not in {near.person for near in estimate.neighbours}
        assert estimate.shares["direct"] == np.mean([near.label == "direct" for near in estimate.neighbours])


def test_one_path_is_too_few_to_know_a_persons_habits():
    applied = apply(trained("trajectory_features")[1], simulated_trajectories(1, 1, seed=1))
    assert applied.estimates == []
    assert "5 paths" in applied.skipped["P01"]


def test_data_that_does_not_fit_is_refused_with_the_reason():
    model = trained("ability")[1]
    features = {name: [0] for name in model.card.features}
    for dataset, reason in [
        (Dataset(["A"], ["text 1"], features, device="webcam"), "webcam"),
        (Dataset(["A"], ["text 1"], features | {"feature 2": [None]}), "feature 2"),
        (Dataset(["A"], ["another text"], features), "passages"),
    ]:
        with pytest.raises(InputError, match=reason):
            apply(model, dataset)
    assert "They read 1 of" in apply(model, Dataset(["A"], ["text 1"], features)).skipped["A"]
    with pytest.raises(InputError, match="damaged"):
        Model.from_bytes(model.to_bytes()[:-30])


def test_ability_takes_missing_trials_unavailable_indicators_and_exam_scores():
    dataset = simulated("ability").with_covariates({"exam": {f"P{n:02}": n % 7 for n in range(25)}})
    dataset.features["feature 4"][:] = np.nan
    dataset = dataset.select(np.random.default_rng(0).random(len(dataset)) < 0.75)
    report = train("ability", dataset, Settings(shuffles=0, splits=10, screen=True)).report
    assert report["features"] == ["feature 1", "feature 2", "feature 3", "exam"]
    assert report["error_cut"] > 0.3
    assert [row[-1] for row in report["tables"][0]["rows"]] == [True, True, False, False]


def test_the_report_says_when_texts_are_known_only_by_number():
    named = simulated("ability")
    numbered = Dataset(named.people, features=named.features, labels=named.labels)
    reports = (train("ability", one, Settings(shuffles=0, splits=2)).report for one in (named, numbered))
    assert ["only numbers" in " ".join(report["notes"]) for report in reports] == [False, True]


def test_no_two_features_go_by_one_name():
    assert len({label_of(measure.name) for measure in MEASURES}) == len(MEASURES)


def test_tables_as_people_save_them(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(
        "Pilot\nSUBJECT;Trial;Rating;t_ms;x;y\nA;1;4;0;1,5;0\nA;1;4;90;2,5;3\nA;2;5;0;0;0\nA;2;5;9;1;1"
    )
    table = read_table(path)
    assert feature_dataset(table).features["x"].tolist() == [1.5, 2.5, 0, 1]
    assert trajectory_dataset(table).label_classes().tolist() == ["4", "5"]
    with pytest.raises(InputError, match="Row 5 gives A a second"):
        read_labels(table, "subject", "rating")


@pytest.mark.parametrize("row", ["P0,#DIV/0!,50", "P0,200,about 50"])
def test_one_stray_cell_is_named_rather_than_dropping_its_column(tmp_path, row):
    rows = [f"P{number},{200 + number},{number}" for number in range(1, 20)]
    (path := tmp_path / "table.csv").write_text("\n".join(["participant,speed,score", row, *rows]))
    with pytest.raises(InputError, match=r"#DIV/0!|about 50"):
        feature_dataset(read_table(path))


def test_the_notebook_guide_runs(tmp_path, monkeypatch):
    guide, names = (Path(__file__).parents[3] / "docs/notebook.md").read_text(), {}
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), names)
    assert names["overall"].value > 4
