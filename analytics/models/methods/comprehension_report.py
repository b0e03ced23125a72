"""The fNIRS paper's own analyses, beside the headline result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from analytics.evaluation.metrics import METRIC_NAMES, POLYGON_AXES, classification_metrics, confusion_matrix
from analytics.models.methods.method import Findings
from analytics.models.report import Report, chart, score, table
from analytics.nirs.analysis import Analysis, Choice
from analytics.nirs.concentration import CHROMOPHORE_NAMES
from analytics.nirs.settings import STATISTICS


def other_classifiers(seed: int) -> dict[str, Any]:
    """Set like MATLAB's defaults, as in the paper."""
    return {
        "SVM": SVC(kernel="linear"),
        "LDA": LinearDiscriminantAnalysis(),
        "Decision tree": DecisionTreeClassifier(min_samples_split=10, random_state=seed),
    }


def describe(
    findings: Findings,
    analysis: Analysis,
    best: np.ndarray,
    choices: Sequence[Choice],
    predictions: Mapping[str, np.ndarray],
) -> None:
    """`choices` has each fold's and then everyone's. `predictions` has k-NN's first."""
    signals = analysis.signals
    metrics = {
        name: classification_metrics(confusion_matrix(signals.labels, found, len(signals.classes)))
        for name, found in predictions.items()
    }
    intervals = [
        score(found == signals.labels, signals.people, 1)["interval"] for found in predictions.values()
    ]
    *folds, final = (_described(signals.channels, choice) for choice in choices)
    paper_figures, paper_chart = _paper_protocol(analysis, best)
    findings.figures |= paper_figures | {
        "metrics": metrics,
        "folds": folds,
        "final": final,
        "channels": list(signals.channels),
        "combinations": len(analysis.combinations),
        "views": len(analysis.views),
    }
    findings.tables += [
        table(
            "choices",
            "The chosen channels",
            ["Chosen by", "Channels", "Signal", "Statistics", "k"],
            (
                [name, ", ".join(one["channels"]), str(choice.view), ", ".join(one["statistics"]), choice.k]
                for name, one, choice in zip(
                    [*(f"Fold {fold + 1}" for fold in range(len(folds))), "Everyone"],
                    [*folds, final],
                    choices,
                    strict=True,
                )
            ),
            "The saved model uses everyone's choice. Trust a channel only if most folds choose it too.",
        ),
        _metrics_table(metrics, intervals, signals.classes),
    ]
    findings.charts += [_polygon(metrics["k-NN"]), paper_chart]


def _described(channels: Sequence[str], choice: Choice) -> dict[str, Any]:
    return {
        **choice.view._asdict(),
        "channels": [channels[channel] for channel in choice.channels],
        "statistics": [STATISTICS[statistic] for statistic in choice.statistics],
        "k": choice.k,
    }


def _metrics_table(
    metrics: Mapping[str, Mapping[str, float]], intervals: Sequence[Sequence[float]], classes: Sequence[str]
) -> Report:
    rows: list[list[Any]] = [
        [name, *(m[key] for m in metrics.values())] for key, name in METRIC_NAMES.items()
    ]
    lows, highs = zip(*intervals, strict=True)
    rows[1:1] = [["Its 95% interval, from", *lows], ["to", *highs]]
    averaging = "Averaged over the classes." if len(classes) > 2 else f"“{classes[1]}” is the positive class."
    return table(
        "metrics",
        "Every metric, on people held out",
        ["Metric", *metrics],
        rows,
        f"{averaging} SVM, LDA and the tree use the features that k-NN chose. "
        "AUC is here the mean of sensitivity and specificity.",
    )


def _polygon(metrics: Mapping[str, float]) -> Report:
    spokes = [METRIC_NAMES[name].removesuffix(" index") for name in POLYGON_AXES]
    return chart(
        "polygon",
        f"Polygon area: {metrics['polygon_area']:.2f}",
        "polygon",
        ("Metric", "Value"),
        {"k-NN": (spokes, [metrics[name] for name in POLYGON_AXES])},
        "The share of the hexagon that six held-out metrics cover. Tossing a coin gives about 0.2.",
    )


def _paper_protocol(analysis: Analysis, best: np.ndarray) -> tuple[dict[str, Any], Report]:
    """The best test accuracy of each 70/30 split, averaged over the splits, in the best view."""
    accuracies = best[:, analysis.final_split + 1 :, :, 0] / analysis.paper_tests.sum(axis=1)[:, None]
    by_view = accuracies.mean(axis=1)
    true, *shuffled = by_view.max(axis=0).tolist()
    names = np.array([f"{CHROMOPHORE_NAMES[view.chromophore]} IMF {view.imf}" for view in analysis.views])
    signals = list(dict.fromkeys(names.tolist()))
    by_signal = np.array([by_view[names == name].max(axis=0) for name in signals])
    series = {"True labels": (signals, by_signal[:, 0])}
    figures = {"paper_accuracy": true, "paper_shuffled_accuracy": np.mean(shuffled) if shuffled else None}
    beside = ""
    if shuffled:
        series["Shuffled labels"] = signals, by_signal[:, 1:].mean(axis=1)
        beside = f", and {np.mean(shuffled):.0%} on shuffled labels, which hold nothing to find"
    return figures, chart(
        "paper",
        "The paper's protocol",
        "scatter",
        ("Chromophore and IMF", "Best test accuracy"),
        series,
        f"It gives {true:.0%} here{beside}. It picks channels and k by test accuracy, with one person "
        "on both sides of five 70/30 splits. Use it to compare with the paper, and not as the accuracy.",
    )
