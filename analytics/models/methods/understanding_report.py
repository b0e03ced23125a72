"""The understanding paper's own analyses, beside the headline result."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from analytics.arrays import group_means, known_mean
from analytics.estimators.understanding_svr import UnderstandingSVR
from analytics.evaluation.anova import correlation
from analytics.evaluation.baselines import Learner, estimate_held_out
from analytics.evaluation.splits import person_folds
from analytics.models.dataset import Dataset
from analytics.models.features import label_of
from analytics.models.kinds import Unit
from analytics.models.methods.method import Errors, Tick
from analytics.models.report import Report, chart, score, table

GRID: list[dict[str, Any]] = [
    {"C": c, "gamma": gamma} for c, gamma in product((0.3, 1, 10), (0.03, 0.1, 0.3))
]
INNER_FOLDS = 4
MAX_TEXTS = 20
DRAWS = 100  # of texts, for each point of the curve; a model that has to be refitted gets 5
MIN_READERS_WITH_ANSWERS = 8


@dataclass(frozen=True)
class Readings:
    dataset: Dataset
    features: Sequence[str]
    names: np.ndarray
    person: np.ndarray
    labels: np.ndarray
    estimates: np.ndarray  # held out
    reader_folds: np.ndarray

    def by_reader(self, values: np.ndarray) -> np.ndarray:
        return group_means(values, self.person)

    def reader_errors(self, learner: Learner, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Of a model that takes each reader's means, as in the paper."""
        means = self.by_reader(labels)
        estimates = estimate_held_out(learner, self.by_reader(values), means, self.reader_folds)
        return np.abs(known_mean(estimates) - means)

    @property
    def has_answers(self) -> bool:
        correct = self.dataset.correct
        enough = np.unique(self.person[np.isfinite(correct)]).size >= MIN_READERS_WITH_ANSWERS
        return enough and not np.array_equal(correct, self.labels)


def svr(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    return UnderstandingSVR().fit(known, labels).predict(new)


def tuned_svr(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Chooses C and gamma among the training readers alone."""
    folds = person_folds(np.arange(len(labels)), INNER_FOLDS)

    def misses(choice: dict[str, Any]) -> float:
        fits = ((UnderstandingSVR(**choice).fit(known[~out], labels[~out]), out) for out in folds)
        return sum(np.abs(fit.predict(known[out]) - labels[out]).sum() for fit, out in fits)

    return UnderstandingSVR(**min(GRID, key=misses)).fit(known, labels).predict(new)


def describe(
    readings: Readings, errors: dict[Unit, Errors], has_paper: bool, tick: Tick
) -> tuple[dict[str, Any], list[Report], list[Report]]:
    """Figures, tables and charts."""
    dataset, labels, names = readings.dataset, readings.labels, readings.names
    models = {"reader": ("Each text, then averaged", errors["person"].model)}
    if has_paper:
        papers = readings.reader_errors(tuned_svr, dataset.matrix(readings.features), labels)
        models["paper"] = ("The paper's model: features averaged first, tuning nested", papers)
    tick(0.6)
    if readings.has_answers:
        answers = readings.reader_errors(svr, dataset.correct[:, None], labels)
        models["answers"] = ("The share of right answers alone", answers)
    scores = {key: score(values, names) for key, (_, values) in models.items()}
    figures = {f"{key}_error": one["error"] for key, one in scores.items()}
    figures |= {"text_error": errors["trial"].model.mean(), "text_mean_error": errors["trial"].guess.mean()}
    truth, estimates = readings.by_reader(labels), readings.by_reader(readings.estimates)
    by_reader = {"Texts": np.bincount(readings.person), "Mean label": truth, "Estimate": estimates}
    by_reader["Error"] = errors["person"].model
    if "answers" in models:
        by_reader["Error from answers alone"] = models["answers"][1]
    tables = [
        table(
            "models",
            "Ways to estimate a reader's mean",
            ["Model", "Mean absolute error", "95% interval from", "to"],
            ([models[key][0], one["error"], *one["interval"]] for key, one in scores.items()),
            "Models whose intervals overlap widely cannot be told apart on these readers.",
        ),
        _correlations(readings),
        table(
            "readers",
            "Error for each reader",
            ["Reader", *by_reader],
            zip(names, *by_reader.values(), strict=True),
            personal=True,
        ),
        *([_felt_against_tested(readings)] if readings.has_answers else []),
    ]
    axes = (f"Mean {dataset.label_name}", "Held-out estimate")
    scatter = chart("estimates", "Estimated against true", "scatter", axes, {"Readers": (truth, estimates)})
    return figures, tables, [scatter, _error_by_texts(readings, tick)]


def _correlations(readings: Readings) -> Report:
    def row(name: str) -> list[Any]:
        values, labels = readings.dataset.features[name], readings.labels
        over_readers = correlation(readings.by_reader(values), readings.by_reader(labels))
        return [label_of(name), correlation(values, labels)[0], *over_readers]

    return table(
        "correlations",
        "How each feature goes with the label",
        ["Feature", "r over texts", "r over readers", "p over readers"],
        map(row, readings.features),
        "Pearson's r. One reader's texts are not independent, so p is given only over readers.",
    )


def _felt_against_tested(readings: Readings) -> Report:
    correct, labels = readings.dataset.correct, readings.labels
    middle = (labels.min() + labels.max()) / 2
    sure, right, asked = labels > middle, correct > 0.5, np.isfinite(correct)
    cases = {
        "Sure but wrong": sure & ~right,
        "Unsure but right": ~sure & right,
        "Sure and right": sure & right,
        "Unsure and wrong": ~sure & ~right,
    }
    return table(
        "felt_against_tested",
        "Felt against tested understanding",
        ["Case", "Texts", "Share"],
        ([name, rows[asked].sum(), rows[asked].mean()] for name, rows in cases.items()),
        f"Sure is a rating above {middle:g}. Right is more than half of the text's answers.",
    )


def _error_by_texts(readings: Readings, tick: Tick) -> Report:
    """From n texts drawn at random for each reader, or all that they have, against those texts' mean."""
    random, person = np.random.default_rng(0), readings.person
    starts = np.searchsorted(np.sort(person), person)
    draws = [np.lexsort((random.random(person.size), person)).argsort() - starts for _ in range(DRAWS)]
    counts = np.arange(min(np.bincount(person).max(), MAX_TEXTS)) + 1

    def drawn(values: np.ndarray, count: int, ranks: np.ndarray) -> np.ndarray:
        return np.where(ranks < count, values, np.nan)

    def from_model(count: int, ranks: np.ndarray) -> float:
        return np.abs(readings.by_reader(drawn(readings.estimates - readings.labels, count, ranks))).mean()

    def from_answers(count: int, ranks: np.ndarray) -> float:
        tick(0.6 + 0.4 * count / counts.size)
        correct, labels = (drawn(v, count, ranks) for v in (readings.dataset.correct, readings.labels))
        return readings.reader_errors(svr, correct[:, None], labels).mean()

    series = {"The model": (counts, [np.mean([from_model(n, ranks) for ranks in draws]) for n in counts])}
    if readings.has_answers:
        series["Answers alone"] = counts, [np.mean([from_answers(n, r) for r in draws[:5]]) for n in counts]
    axes = ("Texts for each reader", "Mean absolute error")
    return chart("error_by_texts", "Error against the number of texts", "line", axes, series)
