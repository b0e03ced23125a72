"""The models: MTJL beside CVXPY, speed, held-out results on public sets, and what they say of noise."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from analytics.models import KINDS, Dataset, Settings, train
from analytics.simulation.datasets import simulated_for
from benchmarks.harness import argument_parser, report
from benchmarks.models import datasets, solver
from benchmarks.nirs.__main__ import HONESTY_SIZE
from benchmarks.nirs.honesty import on_noise

Figures = dict[str, Any]
NOISE_SEEDS = 5


def run(name: str, kind: str, dataset: Dataset, **settings: Any) -> tuple[Figures, Figures]:
    """The figures that every model has, and the whole report."""
    found = train(kind, dataset, Settings(**settings)).report
    figures = {key: found[key] for key in ("people", "error", "interval", "p_value", "has_signal")}
    figures["error_ratio"] = 1 - found["error_cut"]
    figures["baselines"] = {baseline["key"]: baseline["error"] for baseline in found["baselines"]}
    return {f"{name}_{key}": value for key, value in figures.items()}, found


def copco(folder: Path) -> Figures:
    """Each reader's first 42 paragraphs, which is the paper's number of trials."""
    return run(
        "copco", "ability", datasets.copco(folder), align_by_position=True, max_trials=42, splits=1000
    )[0]


def understanding(folder: Path) -> Figures:
    figures, found = run("understanding", "understanding", datasets.understanding(folder))
    _, papers_error, *interval = next(t for t in found["tables"] if t["key"] == "models")["rows"][1]
    return figures | {
        "understanding_mae": found["error"],
        "understanding_paper_model_mae": papers_error,
        "understanding_paper_model_interval": interval,
        "understanding_text_mae": found["figures"]["text_error"],
    }


def trajectories(folder: Path) -> Figures:
    dataset = datasets.kh2017(folder)
    figures: Figures = {}
    for kind in ("trajectory_knn", "trajectory_features"):
        shared, found = run(kind, kind, dataset)
        figures |= shared | {f"{kind}_auc": found["figures"]["auc"]}
    return figures | {
        "trajectory_auc": max(figures["trajectory_knn_auc"], figures["trajectory_features_auc"])
    }


def webcam(folder: Path) -> Figures:
    return run("webcam", "behaviour", datasets.webcam(folder))[0]


def random_labels() -> Figures:
    """Simulated data whose labels have nothing to do with it."""
    with_signal = dict.fromkeys(KINDS, 0)
    for name in KINDS:
        for seed in range(NOISE_SEEDS):
            with_signal[name] += train(name, simulated_for(name, 20, effect=0, seed=seed)).report[
                "has_signal"
            ]
    return {"random_label_runs_per_model": NOISE_SEEDS, "random_label_runs_with_signal": with_signal}


def main() -> None:
    on_data: dict[str, Callable[[Path], Figures]] = {
        "copco": copco,
        "subjective_understanding": understanding,
        "kh2017": trajectories,
        "sbsat": lambda folder: run("sbsat", "ability", datasets.sbsat(folder))[0],
        "meco_l1": lambda folder: run("meco", "ability", datasets.meco(folder))[0],
        "webqamgaze": webcam,
    }
    simulated: dict[str, Callable[[], Figures]] = {
        "optimum": solver.optimum,
        "speed": solver.speed,
        "random_labels": random_labels,
        "nirs_noise": lambda: on_noise(**HONESTY_SIZE),
    }
    parser, parts = argument_parser(__doc__, ""), [*on_data, *simulated]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="default: every part")
    options = parser.parse_args()
    figures: Figures = {}
    for name in options.only:
        folder = next(options.data.glob(f"**/{name}/"), None)
        if name in on_data and folder is None:
            print(f"{name}: skipped, as {options.data} has no folder of that name")
            continue
        with threadpool_limits(1):
            found = on_data[name](folder) if folder and name in on_data else simulated[name]()
        print(name, *(f"  {key}: {value}" for key, value in found.items()), sep="\n", flush=True)
        figures |= found
    report(figures)


if __name__ == "__main__":
    main()
