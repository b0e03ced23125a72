"""What the headline figure says of noise, of a planted effect, and of real finger tapping."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from analytics.formats.nirs import read_nirs
from analytics.models import Dataset, Settings, train
from analytics.models.report import Report
from analytics.nirs import Haemoglobin, haemoglobin
from analytics.nirs.dataset import build_dataset
from analytics.nirs.labels import class_of
from analytics.nirs.settings import SHUFFLES
from analytics.nirs.trials import Trial, TrialRule, find_trials
from analytics.simulation.nirs import END, PLANTED_CHANNEL, START, SimulatedStudy

NOISE_SEEDS = 10
TAPPING_S, TAPPING_BLOCKS, LONG_CHANNEL_MM = 15.0, 12, 20.0


def simulated_dataset(study: SimulatedStudy, labeling: str = "both") -> Dataset:
    def labelled() -> Iterator[tuple[str, Haemoglobin, Trial, str]]:
        for recording, answers in study.participants():
            converted = haemoglobin(recording)
            trials = find_trials(recording.markers, recording.time_s, TrialRule([START], END))
            for trial, answer in zip(trials, answers, strict=True):
                if (label := class_of(answer, labeling)) is not None:
                    yield recording.subject, converted, trial, label

    return build_dataset(labelled(), study.pairs)


def evaluate(dataset: Dataset, seed: int = 0) -> Report:
    return train("comprehension", dataset, Settings(shuffles=SHUFFLES, seed=seed)).report


def on_noise(people: int, trials: int, channels: int) -> dict[str, Any]:
    """White noise for haemoglobin, decomposed once; each seed draws new labels, 63% positive, and folds."""
    random = np.random.default_rng(0)
    names, time_s = tuple(map(str, range(channels))), np.arange(600) / 10
    noise = (
        Haemoglobin(names, time_s, random.normal(size=(channels, 3, 600))) for _ in range(people * trials)
    )
    rows = (
        (str(i // trials), one, Trial(i, "", 0, random.uniform(25, 59)), None) for i, one in enumerate(noise)
    )
    dataset = build_dataset(rows, names)
    reports = []
    for seed in range(NOISE_SEEDS):
        dataset.labels[:] = np.where(random.random(len(dataset)) < 0.63, "understood", "not understood")
        reports.append(evaluate(dataset, seed))
    return {
        "noise_balanced_accuracy": np.mean([report["figures"]["balanced_accuracy"] for report in reports]),
        "noise_runs_with_signal": sum(report["has_signal"] for report in reports),
        "noise_paper_protocol_accuracy": np.mean([report["figures"]["paper_accuracy"] for report in reports]),
    }


def on_planted_effect(people: int, trials: int, channels: int) -> dict[str, Any]:
    study = SimulatedStudy(people, trials, channels, seed=1)
    report = evaluate(simulated_dataset(study))
    found_in = sum(study.pairs[PLANTED_CHANNEL] in fold["channels"] for fold in report["figures"]["folds"])
    return _summary("planted", report) | {"planted_channel_found_in_folds": found_in}


def on_finger_tapping(folder: Path) -> dict[str, Any]:
    """The 15 s after each onset against the 15 s before it, in the long channels; a folder is a person."""
    rows, channels = [], []
    for path in sorted(folder.glob("*/*.nirs")):
        recording = read_nirs(path)
        converted = haemoglobin(recording)
        channels = np.array(recording.pairs)[recording.distance_mm > LONG_CHANNEL_MM].tolist()
        for number, marker in enumerate(recording.markers[:TAPPING_BLOCKS], 1):
            for label, start_s in [("rest", marker.onset_s - TAPPING_S), ("tapping", marker.onset_s)]:
                rows.append(
                    (path.parent.name, converted, Trial(number, "", start_s, start_s + TAPPING_S), label)
                )
    return _summary("tapping", evaluate(build_dataset(rows, channels)))


def _summary(name: str, report: Report) -> dict[str, Any]:
    found = report["figures"]
    figures = {
        "accuracy": found["accuracy"],
        "interval": [1 - error for error in reversed(report["interval"])],
        "p_value": report["p_value"],
        "has_signal": report["has_signal"],
        "majority_accuracy": found["metrics"]["Commonest class"]["accuracy"],
        "mean_and_slope_accuracy": found["metrics"]["Mean and slope"]["accuracy"],
        "paper_protocol_accuracy": found["paper_accuracy"],
        "paper_protocol_shuffled_accuracy": found["paper_shuffled_accuracy"],
    }
    return {f"{name}_{key}": value for key, value in figures.items()}
