"""What an analysis found, as plain data that can be stored as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from analytics.evaluation.baselines import (
    classify_held_out,
    majority,
    reading_time_classifier,
    shrinkage_classifier,
)
from analytics.evaluation.metrics import classification_metrics, confusion_matrix
from analytics.evaluation.significance import Verdict, permutation_p_value, person_interval
from analytics.nirs.analysis import SHUFFLES, Analysis, Choice, Dataset
from analytics.nirs.settings import STATISTICS, SearchSettings

Report = dict[str, Any]


def evaluate(dataset: Dataset, settings: SearchSettings | None = None, shuffles: int = SHUFFLES) -> Report:
    """Every step of the analysis, one after another."""
    analysis = Analysis(dataset, settings or SearchSettings(), shuffles)
    best = analysis.merge([analysis.search(step) for step in range(analysis.search_steps)])
    return build_report(analysis, best, [analysis.test(step, best) for step in range(analysis.test_steps)])


def build_report(analysis: Analysis, best: np.ndarray, tests: Sequence[np.ndarray]) -> Report:
    dataset = analysis.dataset
    choices = [analysis.choice(best, fold) for fold in range(len(analysis.held_out))]
    shares = np.empty((dataset.labels.size, len(dataset.classes)))
    for fold, choice in enumerate(choices):
        shares[analysis.held_out[fold]] = analysis.vote_shares(choice, fold)
    predictions = shares.argmax(axis=1)

    error, *shuffled_errors = (1 - np.sum(tests, axis=0) / dataset.labels.size).tolist()
    # The majority of all trials: a stricter baseline than each fold's own, which balanced classes mislead.
    always = np.full(dataset.labels.size, majority(dataset.labels))
    p_value = permutation_p_value(error, np.array(shuffled_errors))
    verdict = Verdict(error, float(np.mean(always != dataset.labels)), p_value)
    rankings = [
        roc_auc_score(dataset.labels == label, shares[:, label]) for label in np.unique(dataset.labels)
    ]
    return {
        "trials": dataset.labels.size,
        "people": np.unique(dataset.people).size,
        "classes": list(dataset.classes),
        "channels": list(dataset.channels),
        "combinations": len(analysis.combinations),
        "max_channels": len(analysis.combinations[-1]),
        "views": len(analysis.views),
        "held_out": _scores(dataset, predictions) | {"roc_auc": float(np.mean(rankings))},
        "has_signal": verdict.has_signal,
        "error_cut": verdict.error_cut,
        "p_value": p_value,
        "shuffled_accuracies": [1 - shuffled for shuffled in shuffled_errors],
        "baselines": {"majority": _scores(dataset, always), **_baselines(analysis)},
        "classifiers": _other_classifiers(analysis, choices),
        "folds": [_describe(dataset, choice) for choice in choices],
        "final": _describe(dataset, analysis.choice(best, analysis.final_split)),
        "paper_protocol": _paper_protocol(analysis, best),
        "estimates": {"fold": analysis.held_out.argmax(axis=0).tolist(), "shares": shares.tolist()},
    }


def _scores(dataset: Dataset, predictions: np.ndarray) -> dict[str, Any]:
    confusion = confusion_matrix(dataset.labels, predictions, len(dataset.classes))
    interval = np.clip(person_interval(predictions == dataset.labels, dataset.people), 0, 1)
    return {
        **classification_metrics(confusion),
        "interval": interval.tolist(),
        "confusion": confusion.tolist(),
    }


def _fold_scores(
    analysis: Analysis, classifier: Any, features_by_fold: Sequence[np.ndarray]
) -> dict[str, Any]:
    labels = analysis.dataset.labels
    predictions = np.empty_like(labels)
    for features, held_out in zip(features_by_fold, analysis.held_out, strict=True):
        table = features.reshape(labels.size, -1).astype(float)
        predictions[held_out] = classify_held_out(classifier, table, labels, held_out)
    return _scores(analysis.dataset, predictions)


def _baselines(analysis: Analysis) -> dict[str, Any]:
    dataset, folds = analysis.dataset, len(analysis.held_out)
    hbo_and_hbr = dataset.features["trend"][:, :, :2]
    return {
        "reading_time": _fold_scores(analysis, reading_time_classifier(), [dataset.durations_s] * folds),
        "mean_and_slope": _fold_scores(analysis, shrinkage_classifier(), [hbo_and_hbr] * folds),
    }


def _other_classifiers(analysis: Analysis, choices: Sequence[Choice]) -> dict[str, Any]:
    """On the features that k-NN chose within each fold, and set like MATLAB's defaults, as in the paper."""
    classifiers = {
        "svm": SVC(kernel="linear"),
        "lda": LinearDiscriminantAnalysis(),
        "tree": DecisionTreeClassifier(min_samples_split=10, random_state=analysis.settings.seed),
    }
    features = [analysis.chosen_features(choice) for choice in choices]
    return {name: _fold_scores(analysis, classifier, features) for name, classifier in classifiers.items()}


def _describe(dataset: Dataset, choice: Choice) -> dict[str, Any]:
    return {
        **choice.view._asdict(),
        "channels": [dataset.channels[channel] for channel in choice.channels],
        "statistics": [STATISTICS[statistic] for statistic in choice.statistics],
        "k": choice.k,
    }


def _paper_protocol(analysis: Analysis, best: np.ndarray) -> dict[str, Any]:
    """The best test accuracy of each 70/30 split, averaged over the splits, in the best view."""
    accuracies = best[:, analysis.final_split + 1 :, :, 0] / analysis.paper_tests.sum(axis=1)[:, None]
    by_view = accuracies.mean(axis=1)
    true, *shuffled = by_view.max(axis=0).tolist()
    return {
        "accuracy": true,
        "shuffled_accuracy": float(np.mean(shuffled)) if shuffled else None,
        "views": [
            {
                **view._asdict(),
                "runs": runs[:, 0].tolist(),
                "shuffled": float(means[1:].mean()) if shuffled else None,
            }
            for view, runs, means in zip(analysis.views, accuracies, by_view, strict=True)
        ],
    }
