"""Measures of a classifier, and the polygon area that sums them up (Aydemir 2021)."""

from collections.abc import Mapping

import numpy as np

POLYGON_AXES = ("accuracy", "sensitivity", "specificity", "auc", "jaccard", "f_measure")
METRIC_NAMES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "jaccard": "Jaccard index",
    "f_measure": "F-measure",
    "precision": "Precision",
    "polygon_area": "Polygon area",
}


def confusion_matrix(labels: np.ndarray, predictions: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with a row for each true class and a column for each predicted one."""
    cells = labels.astype(int) * n_classes + predictions
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def classification_metrics(confusion: np.ndarray) -> dict[str, float]:
    """Of two classes the second is positive. With more, each that occurs is, in turn, and they are averaged.

    AUC is that of the one operating point, (sensitivity + specificity) / 2, as the polygon area defines it.
    """
    hits, actual, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    others = confusion.sum() - actual
    positive = [1] if len(confusion) == 2 else np.flatnonzero(actual)

    def share(part: np.ndarray, whole: np.ndarray) -> float:
        return float((part / np.maximum(whole, 1))[positive].mean())

    metrics = {
        "accuracy": float(hits.sum() / confusion.sum()),
        "balanced_accuracy": float(np.mean(hits[actual > 0] / actual[actual > 0])),
        "sensitivity": share(hits, actual),
        "specificity": share(others - (predicted - hits), others),
        "jaccard": share(hits, actual + predicted - hits),
        "f_measure": share(2 * hits, actual + predicted),
        "precision": share(hits, predicted),
    }
    metrics["auc"] = (metrics["sensitivity"] + metrics["specificity"]) / 2
    return metrics | {"polygon_area": polygon_area(metrics)}


def polygon_area(metrics: Mapping[str, float]) -> float:
    """The share of a regular hexagon that the six metrics cover, each on its own spoke."""
    spokes = np.array([metrics[axis] for axis in POLYGON_AXES])
    return float(np.mean(spokes * np.roll(spokes, 1)))
