"""How well time per block ranks a page's blocks against an eye tracker, beside simpler signals."""

import sys
from collections.abc import Callable

import numpy as np
from scipy.stats import spearmanr

from analytics.arrays import Floats
from analytics.pointer import analyse_visit, block_dwell
from analytics.visit import Visit
from benchmarks.dwell import baselines
from benchmarks.dwell.adserp import Trial, read_trial
from benchmarks.harness import argument_parser, report

SIGNALS: dict[str, Callable[[Visit], Floats]] = {
    "spearman": block_dwell,
    "focus": lambda visit: analyse_visit(visit).focus_s,
    "paper_micro_movements": baselines.micro_movements,
    "hover": baselines.hover,
    "centre_weighted_visibility": baselines.centre_weighted_visibility,
    "visibility_plus_hover": baselines.visibility_plus_hover,
}


def agreement(signal: Floats, trial: Trial) -> float:
    """A signal that cannot tell the blocks apart scores 0."""
    return float(spearmanr(signal, trial.gaze_s).statistic) if np.ptp(signal) else 0.0


def main() -> None:
    folder = argument_parser(__doc__, "browser/adserp").parse_args().data
    trials = [trial for trial in map(read_trial, sorted(folder.glob("*.json"))) if np.ptp(trial.gaze_s)]
    if not trials:
        sys.exit(f"No AdSERP trials with gaze on their blocks are in {folder}.")
    _, person = np.unique([trial.participant for trial in trials], return_inverse=True)
    resamples = np.random.default_rng(0).integers(person.max() + 1, size=(2000, person.max() + 1))

    figures: dict[str, object] = {"trials": len(trials), "participants": int(person.max() + 1)}
    print(f"{'Mean Spearman per trial':28} mean   95% interval over participants")
    for name, signal in SIGNALS.items():
        scores = np.array([agreement(signal(trial.visit), trial) for trial in trials])
        means = np.bincount(person, scores)[resamples].sum(axis=1) / np.bincount(person)[resamples].sum(
            axis=1
        )
        low, high = np.percentile(means, [2.5, 97.5])
        print(f"{name.replace('spearman', 'block_dwell'):28} {scores.mean():.3f}  {low:.3f} to {high:.3f}")
        figures[name] = round(float(scores.mean()), 4)
    report(figures)


if __name__ == "__main__":
    main()
