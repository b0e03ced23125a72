import numpy as np
import polars as pl
import pytest

from analytics.errors import InputError
from analytics.formats import read_gaze
from analytics.gaze import Parameters, analyse
from analytics.gaze.indicators import MEASURES
from analytics.gaze.report import indicator_table
from analytics.simulation.lab_gaze import simulate_study
from benchmarks.harness import ROOT


@pytest.fixture(scope="module")
def study():
    return simulate_study(participants=2)


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, text in study.files().items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("detector", ["adaptive", "ivt", "device"])
def test_a_simulated_reading_is_recovered_word_for_word(study, folder, detector):
    reader = study.readers[0]
    analysis = analyse(read_gaze(folder / f"{reader.code}.asc"), Parameters(detector), study.stimuli)
    assert analysis.fixations["word"].to_list() == [word for trial in reader.trials for word in trial.words]
    true_ms = np.concatenate([trial.duration_ms for trial in reader.trials])
    assert np.abs(analysis.fixations["duration_ms"].to_numpy() - true_ms).max() <= 14
    assert analysis.trials["blink_count"].to_list() == [trial.blink_follows.sum() for trial in reader.trials]
    regressions = [((np.diff(trial.words) < 0) & ~trial.blink_follows[:-1]).sum() for trial in reader.trials]
    assert analysis.trials["regression_count"].to_list() == regressions


def test_the_table_finds_the_word_boxes_that_a_recording_names(folder):
    table = indicator_table(sorted(folder.glob("*.asc")))
    assert table["participant"].to_list() == ["sim01"] * 4 + ["sim02"] * 4
    assert table["fixations_per_character"].null_count() == 0


def test_word_boxes_can_be_named_among_the_files(study, folder, tmp_path):
    alone = tmp_path / "alone.asc"
    alone.write_text(study.readers[0].asc)
    assert indicator_table([alone, folder / "bread.ias"])[
        "characters"
    ].is_not_null().arg_true().to_list() == [1]


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("")
    with pytest.raises(InputError, match=r"notes\.txt: "):
        indicator_table([tmp_path / "notes.txt"])


def test_every_vendor_file_gives_values_or_reasons(real_data):
    files = [path for path in (real_data / "gaze/vendor").rglob("*.gz") if "physioevents" not in path.name]
    table = indicator_table(files)
    assert table["file"].n_unique() == len(files) > 25
    for row in table.iter_rows(named=True):
        excused = (row["unavailable"] or "").replace(":", " ").split()
        assert all((row[measure.name] is None) == (measure.name in excused) for measure in MEASURES)


def test_real_sentence_reading_needs_no_options(real_data):
    table = indicator_table((real_data / "gaze/vendor/eyelink_asc/fix8_reading").glob("*.asc.gz"))
    assert table["fixations_per_character"].null_count() == 0
    assert 180 < table["fixation_duration_ms"].mean() < 260


def test_copco_gives_regressions_without_positions(real_data):
    table = indicator_table(sorted((real_data / "gaze/ability/copco").glob("FIX*"))[:2])
    assert table["direction"].unique().to_list() == ["ltr"]
    assert table["fixation_x_px"].is_null().all()
    assert 0.1 < table.select(pl.sum("regression_count") / pl.sum("saccade_count")).item() < 0.35


def test_the_example_in_the_docs_runs(folder, monkeypatch, capsys):
    page = (ROOT / "docs/methods/gaze.md").read_text(encoding="utf-8")
    monkeypatch.chdir(folder)
    exec(page.split("```python")[1].split("```")[0], {})
    assert "('bread.ias', 'maps.ias', 'sampling.ias')" in capsys.readouterr().out
