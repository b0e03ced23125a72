"""The examples of docs/extending.md."""

import re
import sys
import textwrap
from types import ModuleType

import numpy as np
import pytest

from analytics.formats import read_gaze
from analytics.formats.gaze import reading
from analytics.models import KINDS, Dataset, Kind, Model, Settings, apply, train
from benchmarks.harness import ROOT

GUIDE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
READER, METHOD, KIND = map(textwrap.dedent, re.findall(r"(?s)```python\n(.*?) *```", GUIDE))


def module_of(source):
    module = ModuleType(source.split()[1].removesuffix(".py").replace("/", "."))
    exec(source, vars(module))
    return module


def test_the_new_format_is_read_as_people_save_it(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "TABLE_READERS", (*reading.TABLE_READERS, module_of(READER)))
    path = tmp_path / "p01.csv"
    path.write_text("Pilot\nacmeseconds;acmex;acmey;picture\n0,0;1;2;a\n0,1;3;4;a\n0,2;5;6;b\n0,3;7;8;b\n")
    recording = read_gaze(path)
    assert (recording.format, [trial.stimulus for trial in recording.trials]) == ("Acme", ["a", "b"])
    assert recording.samples.eyes["combined"].x.tolist() == [1, 3, 5, 7]


def test_the_new_model_is_trained_saved_and_applied(monkeypatch):
    method = module_of(METHOD)
    monkeypatch.setitem(sys.modules, method.__name__, method)
    monkeypatch.setitem(KINDS, "robust", eval(KIND, {"Kind": Kind}))
    effort = np.random.default_rng(0).normal(size=(2, 30))
    people, trials = [f"P{row // 3}" for row in range(30)], ["a", "b", "c"] * 10
    dataset = Dataset(people, trials, {"effort": effort[0]}, labels=10 + 2 * effort[0] + 0.01 * effort[1])
    report, model = train("robust", dataset, Settings(shuffles=100))
    assert report["error"] < 0.02, "an SVR is not this close to a line"
    estimates, _ = apply(Model.from_bytes(model.to_bytes()), Dataset(["N"], ["a"], {"effort": [0.5]}))
    assert [estimate.value for estimate in estimates] == pytest.approx([11, 11], abs=0.02)
