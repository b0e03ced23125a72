"""A finished run's tables and plots."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F

from analytics.evaluation.metrics import METRIC_NAMES, POLYGON_AXES
from analytics.nirs.concentration import CHROMOPHORE_NAMES
from analytics.nirs.decomposition import METHODS
from analytics.nirs.labels import LABELINGS
from analytics.nirs.settings import View
from readsense_site.nirs.models import Run
from readsense_site.web.charts import BLUE, GREY, ORANGE, Figure, axis, figure, named_axis

Json = dict[str, Any]

CLASSIFIER_NAMES = {"svm": "SVM", "lda": "LDA", "tree": "Decision tree"}
BASELINE_NAMES = {
    "majority": "Majority class",
    "reading_time": "Reading time alone",
    "mean_and_slope": "Mean and slope",
}
STATISTIC_NAMES = {"sd": "SD"}
PERCENT = {"tickformat": ".0%"}


class Estimate(NamedTuple):
    participant: str
    recording: int
    trial: int
    text: str
    duration_s: float
    label: str
    estimate: str
    vote_share: float
    fold: int


def estimates(run: Run, participant_ids: Iterable[int] | None = None) -> list[Estimate]:
    """Each trial's class, as estimated by the fold that held its participant out."""
    classes = LABELINGS[run.parameters["labeling"]].classes
    trials = run.trials.all()
    if participant_ids is not None:
        trials = trials.filter(recording__participant__in=participant_ids)
    return [
        Estimate(
            participant=trial.code,
            recording=trial.recording_id,
            trial=trial.number,
            text=trial.text,
            duration_s=trial.end_s - trial.start_s,
            label=classes[trial.label],
            estimate=classes[trial.vote_shares.index(max(trial.vote_shares))],
            vote_share=max(trial.vote_shares),
            fold=trial.fold + 1,
        )
        for trial in trials.annotate(code=F("recording__participant__code")).values_list(named=True)
        if trial.vote_shares and trial.fold is not None
    ]


def summary(run: Run) -> str:
    labeling, method = LABELINGS[run.parameters["labeling"]], METHODS[run.parameters["method"]]
    return f"{labeling.title}; {method}; seed {run.parameters['seed']}"


def page_parts(report: Json, rows: list[Estimate]) -> Json:
    headline = report["held_out"]
    classifiers = {"k-NN": headline} | {
        name: report["classifiers"][key] for key, name in CLASSIFIER_NAMES.items()
    }
    baselines = {name: report["baselines"][key] for key, name in BASELINE_NAMES.items()}
    models = classifiers | baselines
    return {
        "models": list(models),
        "metrics": [
            (name, [scores[key] for scores in models.values()]) for key, name in METRIC_NAMES.items()
        ],
        "as_good": [
            name.lower() for name, scores in baselines.items() if scores["accuracy"] >= headline["accuracy"]
        ],
        "confusion": list(zip(report["classes"], headline["confusion"], strict=True)),
        "final": _in_words(report["final"]),
        "folds": [
            _in_words(choice) | {"accuracy": _accuracy([row for row in rows if row.fold == fold])}
            for fold, choice in enumerate(report["folds"], 1)
        ],
        "accuracy_figure": _accuracy_figure(classifiers, baselines),
        "polygon_figure": _polygon_figure(headline),
        "shuffles_figure": _shuffles_figure(report),
        "paper_figure": _paper_figure(report["paper_protocol"]["views"]),
    }


def _accuracy(rows: list[Estimate]) -> float | None:
    """Not stored, since a fold may be one person, whose figure must go when they are erased."""
    return sum(row.estimate == row.label for row in rows) / len(rows) if rows else None


def _in_words(choice: Json) -> Json:
    statistics = [STATISTIC_NAMES.get(name, name) for name in choice["statistics"]]
    return choice | {"view": str(View(*(choice[name] for name in View._fields))), "statistics": statistics}


def _accuracy_figure(classifiers: Json, baselines: Json) -> Figure:
    def dots(name: str, models: Json, first_row: int, colour: str) -> Json:
        accuracy = np.array([scores["accuracy"] for scores in models.values()])
        low, high = np.array([scores["interval"] for scores in models.values()]).T
        return {
            "name": name,
            "x": accuracy.tolist(),
            "y0": first_row,
            "mode": "markers",
            "marker": {"color": colour, "size": 10},
            "error_x": {
                "array": (high - accuracy).tolist(),
                "arrayminus": (accuracy - low).tolist(),
                "color": colour,
            },
            "hovertemplate": "%{x:.1%}<extra></extra>",
        }

    return figure(
        dots("The method", classifiers, 0, BLUE),
        dots("Baselines", baselines, len(classifiers), ORANGE),
        xaxis=axis("Accuracy on people held out", range=[0, 1.02], **PERCENT),
        yaxis=named_axis([*classifiers, *baselines], range=[len(classifiers) + len(baselines) - 0.5, -0.5]),
    )


def _polygon_figure(scores: Json) -> Figure:
    around = [*POLYGON_AXES, POLYGON_AXES[0]]
    polygon = {
        "type": "scatterpolar",
        "r": [scores[name] for name in around],
        "theta": [METRIC_NAMES[name].removesuffix(" index") for name in around],
        "fill": "toself",
        "line": {"color": BLUE},
        "hovertemplate": "%{theta}: %{r:.2f}<extra></extra>",
    }
    spokes = {
        "range": [0, 1],
        "tickvals": [0.5, 1],
        "showline": False,
        "ticks": "",
        "angle": 90,
        "tickangle": 90,
    }
    polar = {
        "gridshape": "linear",
        "radialaxis": spokes,
        "angularaxis": {"rotation": 90, "direction": "clockwise"},
    }
    return figure(polygon, polar=polar, margin={"l": 70, "r": 70, "t": 28, "b": 28}, dragmode=False)


def _shuffles_figure(report: Json) -> Figure:
    shuffled = {
        "type": "histogram",
        "x": report["shuffled_accuracies"],
        "marker": {"color": GREY},
        "name": "Shuffled labels",
    }
    true = {
        "x": [report["held_out"]["accuracy"]] * 2,
        "y": [0, 1],
        "yaxis": "y2",
        "mode": "lines",
        "name": "True labels",
    }
    return figure(
        shuffled,
        true | {"line": {"color": BLUE, "width": 3}},
        height=240,
        xaxis=axis("Accuracy on people held out", range=[0, 1.02], **PERCENT),
        yaxis=axis("Shuffles"),
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False},
    )


def _paper_figure(views: list[Json]) -> Figure:
    """For each chromophore and IMF, at the SAX setting that scored best."""
    best: dict[str, Json] = {}
    for view in views:
        name = f"{CHROMOPHORE_NAMES[view['chromophore']]} IMF {view['imf']}"
        best[name] = max(best.get(name, view), view, key=lambda one: sum(one["runs"]))
    runs = np.array([view["runs"] for view in best.values()])
    mean = runs.mean(axis=1)
    ranges = {"array": (runs.max(axis=1) - mean).tolist(), "arrayminus": (mean - runs.min(axis=1)).tolist()}
    dots = {"mode": "markers", "hovertemplate": "%{y:.1%}<extra></extra>"}
    shuffled = [view["shuffled"] for view in best.values()]
    return figure(
        {
            "name": "True labels",
            "y": mean.tolist(),
            "error_y": ranges,
            "marker": {"color": BLUE, "size": 8},
            **dots,
        },
        {
            "name": "Shuffled labels",
            "y": shuffled,
            "marker": {"color": ORANGE, "symbol": "x", "size": 8},
            **dots,
        },
        xaxis=named_axis(list(best)),
        yaxis=axis("Best test accuracy", **PERCENT),
    )
