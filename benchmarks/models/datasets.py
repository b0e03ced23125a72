"""The public sets, through the product's own readers."""

import json
from pathlib import Path

import polars as pl

from analytics.formats import read_gaze
from analytics.formats.table import read_table
from analytics.gaze import analyse
from analytics.gaze.webcam.quality import judge
from analytics.models import Columns, Dataset, feature_dataset, read_labels
from analytics.pointer.trajectories import resample
from benchmarks.webcam.readers import read_recordings

COPCO_PRACTICE_SPEECH = "1327"
KH2017_SCREEN_PX = (1680, 1050)


def copco(folder: Path) -> Dataset:
    rows = [
        row
        for path in sorted(folder.glob("FIX_report_*"))
        for row in analyse(read_gaze(path)).trials.iter_rows(named=True)
        if row["var_paragraphid"] != "-1" and row["var_speechid"] != COPCO_PRACTICE_SPEECH
    ]
    scores = read_labels(
        read_table(folder / "participant_stats.csv"), "subj", "score_reading_comprehension_test"
    )
    return Dataset.from_rows(rows).with_labels(scores, "comprehension test")


def sbsat(folder: Path) -> Dataset:
    table = read_table(folder / "18sat_trialfinal.csv.gz")
    features = (
        "AVERAGE_BLINK_DURATION AVERAGE_FIXATION_DURATION SD_FIXATION_DURATION AVERAGE_SACCADE_AMPLITUDE "
        "SD_SACCADE_AMPLITUDE BLINK_COUNT FIXATION_COUNT PUPIL_SIZE_MEAN SACCADE_COUNT RT"
    )
    columns = Columns("RECORDING_SESSION_LABEL", "page_name", None, tuple(features.split()), "RT")
    labels = read_labels(read_table(folder / "18sat_labels.csv.gz"), "subj", "subj_acc")
    return feature_dataset(table.filter(table.text("type") == "reading"), columns).with_labels(labels)


def meco(folder: Path) -> Dataset:
    features = ("rate", "nfix", "nrun", "sac", "skip", "refix", "reg", "firstpass", "total", "nblink")
    columns = Columns("uniform_id", "trialid", None, features, "total")
    labels = read_labels(read_table(folder / "comprehension.csv"), "uniform_id", "accuracy")
    return feature_dataset(read_table(folder / "passage_data.csv.gz"), columns).with_labels(labels)


def understanding(folder: Path) -> Dataset:
    return feature_dataset(read_table(folder / "features.csv"))


def webcam(folder: Path) -> Dataset:
    """Normal reading that passes the quality gate, labelled by whether the question was answered rightly."""
    trials = pl.read_csv(folder / "trials.csv.gz").iter_rows(named=True)
    rows, labels = [], {}
    for trial, recording in zip(trials, read_recordings(folder), strict=True):
        if trial["condition"] == "nr" and judge(recording).is_usable:
            names = {"participant": trial["participant"], "stimulus": trial["text"]}
            rows.append(analyse(recording).trials.row(0, named=True) | names)
            labels[trial["participant"], trial["text"]] = trial["correct"]
    return Dataset.from_rows(rows, "webcam").with_labels(labels, "correct")


def kh2017(folder: Path) -> Dataset:
    trials = [json.loads(line) for line in (folder / "trials.jsonl").read_text().splitlines()]
    return Dataset(
        [trial["subject"] for trial in trials],
        [trial["trial"] for trial in trials],
        trajectories=[resample(trial["t"], trial["x"], trial["y"], KH2017_SCREEN_PX) for trial in trials],
        labels=[trial["condition"] for trial in trials],
        device="mouse",
    )
