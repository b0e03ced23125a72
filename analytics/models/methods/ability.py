"""Reading ability: MTJL over random half splits, with the paper's report."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from analytics.arrays import group_means, known_mean
from analytics.errors import InputError
from analytics.estimators.mtjl import ReadingAbilityRegressor
from analytics.evaluation.anova import correlation, screen_indicators
from analytics.evaluation.baselines import Learner, estimate_held_out, ridge, the_mean
from analytics.evaluation.significance import shuffled_labels
from analytics.evaluation.splits import half_splits
from analytics.gaze.indicators import INDICATORS
from analytics.models.dataset import Dataset
from analytics.models.estimates import Estimate
from analytics.models.features import label_of
from analytics.models.kinds import Unit
from analytics.models.methods.method import Errors, Estimated, Findings, Method, Ratios, Tick, ratio
from analytics.models.model import Model
from analytics.models.report import Report, chart, table
from analytics.models.settings import Settings

ENOUGH_READERS = 20  # a passage is used if half of the people read it, or this many
MIN_PASSAGE_SHARE = 0.25  # of the model's passages, for a new person to get an estimate
TEST_SPLITS = 10
MAX_CELLS = 20_000_000  # people by trials by indicators


class Ability(Method):
    simple_model = "Ridge regression on each person's mean indicators"

    @staticmethod
    def new_estimator(settings: Settings) -> ReadingAbilityRegressor:
        return ReadingAbilityRegressor(settings.alpha, settings.gamma, settings.screen)

    def prepare(self) -> None:
        self.take_features([[indicator.name for indicator in INDICATORS]])
        self._keep_shared_passages()
        self.passages = list(dict.fromkeys(_slots(self.dataset, self.settings)))
        if self.settings.align_by_position:
            self.passages.sort(key=int)
            self.notes.append("Trials are aligned by position, so one weight covers different texts.")
        elif all(passage.isdigit() for passage in self.passages):
            self.notes.append(
                "The texts have only numbers, so trials are aligned by those. "
                "If readers saw different texts, one weight covers several."
            )
        scores = self.dataset.label_numbers()
        self.labels = group_means(scores, self.person)
        if not np.allclose(scores, self.labels[self.person]):
            self.notes.append("The label differs between a person's trials, so its mean is their score.")
        self.check_labels_vary()
        self.trials = _arrange(self.dataset, self.settings, self.passages, self.features)[1]
        self.splits = half_splits(self.names.size, self.settings.splits, self.settings.seed)

    def _keep_shared_passages(self) -> None:
        slots = _slots(self.dataset, self.settings)
        needed = min(self.names.size / 2, ENOUGH_READERS)
        shared = [slot for slot, readers in Counter(slots).items() if readers >= needed]
        if not shared:
            raise InputError(
                "The model has weights for each passage, and no passage was read by half of these people. "
                "If they read different texts, align trials by position."
            )
        self.keep(np.isin(slots, shared), "that too few people have")
        if limit := self.settings.max_trials:
            first = sorted(shared, key=int) if self.settings.align_by_position else shared
            self.keep(np.isin(_slots(self.dataset, self.settings), first[:limit]), f"after the first {limit}")

    @cached_property
    def fitted(self) -> ReadingAbilityRegressor:
        return self.new_estimator(self.settings).fit(self.trials, self.labels)

    def _mtjl(self, known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
        return self.new_estimator(self.settings).fit(known, labels).predict(new)

    def ratios(self) -> Ratios:
        shuffled = shuffled_labels(self.labels, self.names, self.settings.shuffles, self.settings.seed)
        return map(self._ratios, [self.labels, *shuffled])

    def _ratios(self, labels: np.ndarray) -> dict[Unit, float]:
        model, guess = (
            known_mean(
                np.abs(estimate_held_out(one, self.trials, labels, self.splits[:TEST_SPLITS]) - labels)
            )
            for one in (self._mtjl, the_mean)
        )
        return {"person": ratio(model, guess)}

    def evaluate(self, tick: Tick) -> Findings:
        runs, weights = np.full(self.splits.shape, np.nan), []
        for number, held_out in enumerate(self.splits):
            half = self.new_estimator(self.settings).fit(self.trials[~held_out], self.labels[~held_out])
            runs[number, held_out] = half.predict(self.trials[held_out])
            weights.append(half.coef_.mean(axis=0))
            tick(number / len(self.splits))

        def baseline(learner: Learner, features: np.ndarray) -> np.ndarray:
            estimates = estimate_held_out(learner, features, self.labels, self.splits)
            return known_mean(np.abs(estimates - self.labels))

        means, times = known_mean(self.trials, axis=1), self.log_durations()
        misses, estimates = np.abs(runs - self.labels), known_mean(runs)
        errors = Errors(
            self.names,
            known_mean(misses),
            baseline(the_mean, means),
            None if times is None else baseline(ridge, group_means(times[:, None], self.person)),
            baseline(ridge, means),
        )
        by_split, label = known_mean(misses, axis=1), self.dataset.label_name
        return Findings(
            f"{len(self.splits)} random half splits by person",
            {"person": errors},
            [Estimate(name, None, value) for name, value in zip(self.names, estimates.tolist(), strict=True)],
            {
                "error_sd_over_splits": by_split.std(ddof=1),
                "correlation": correlation(estimates, self.labels)[0],
                "iterations": self.fitted.n_iter_,
                "passages": len(self.passages),
            },
            [self._screening(means), self._weights(np.array(weights))],
            [
                chart(
                    "estimates",
                    "Estimated against true score",
                    "scatter",
                    (label, "Held-out estimate"),
                    {"People": (self.labels, estimates)},
                ),
                chart(
                    "split_errors",
                    "Error over the half splits",
                    "histogram",
                    ("Mean absolute error", "Splits"),
                    {"Splits": (by_split, None)},
                    f"The mean is {by_split.mean():.3g}, with a standard deviation of "
                    f"{by_split.std(ddof=1):.2g}.",
                ),
                *self._model_charts(),
            ],
        )

    def _screening(self, means: np.ndarray) -> Report:
        found = screen_indicators(means, self.labels)
        return table(
            "screening",
            "Which indicators differ between good and poor readers",
            ["Indicator", "Poor readers", "Good readers", "F", "Eta squared", "p", "Adjusted p", "Differs"],
            zip(map(label_of, self.features), *found, found.sensitive, strict=True),
            "One-way ANOVA on one value per person, split at the median score, with Holm's correction.",
        )

    def _weights(self, by_split: np.ndarray) -> Report:
        names, weights = map(label_of, self.features), self.fitted.coef_.mean(axis=0)
        return table(
            "weights",
            "Indicator weights",
            ["Indicator", "Weight", "Spread over splits", "Share of all weight"],
            zip(names, weights, by_split.std(axis=0), self._shares(axis=0), strict=True),
            "Points of score per standard deviation, averaged over trials. Related indicators share weight.",
        )

    def _shares(self, axis: int) -> np.ndarray:
        sizes = np.abs(self.fitted.coef_).sum(axis=axis)
        return sizes / (sizes.sum() or 1)

    def _model_charts(self) -> list[Report]:
        objective, share = self.fitted.objective_, "Share of all weight"
        indicators = {share: ([label_of(name) for name in self.features], self._shares(axis=0))}
        trials = {share: (self.passages, self._shares(axis=1))}
        steps = {"Objective": (np.arange(objective.size), objective)}
        return [
            chart("weights", "What each indicator contributes", "bar", ("Indicator", share), indicators),
            chart("trial_contributions", "What each trial contributes", "bar", ("Trial", share), trials),
            chart("convergence", "Convergence", "line", ("Iteration", "Objective"), steps),
        ]

    @staticmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated:
        card = model.card
        names, trials = _arrange(dataset, card.settings, card.passages, card.features)
        counts = np.isfinite(trials).any(axis=2).sum(axis=1)
        if not counts.any():
            raise InputError(
                f"The model has weights for its own {len(card.passages)} passages, such as "
                f"“{card.passages[0]}”, and this data has none of them."
            )
        needed = int(np.ceil(MIN_PASSAGE_SHARE * len(card.passages)))
        estimates, skipped = [], {}
        for name, count, value in zip(names, counts, model.estimator.predict(trials).tolist(), strict=True):
            if count >= needed or name in training_people:
                estimates.append(Estimate(name, None, value))
            else:
                skipped[name] = (
                    f"They read {count} of the model's {len(card.passages)} passages, and it needs {needed}."
                )
        return estimates, skipped


def _slots(dataset: Dataset, settings: Settings) -> list[str]:
    return [str(slot) for slot in (dataset.positions if settings.align_by_position else dataset.trials)]


def _arrange(
    dataset: Dataset, settings: Settings, passages: Sequence[str], features: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The people, and their (people, passages, features), with NaN for a missing trial."""
    names, person = np.unique(dataset.people, return_inverse=True)
    if names.size * len(passages) * len(features) > MAX_CELLS:
        raise InputError(f"People times passages times indicators can be at most {MAX_CELLS:,}.")
    index = {passage: number for number, passage in enumerate(passages)}
    slots = np.array([index.get(slot, -1) for slot in _slots(dataset, settings)])
    trials = np.full((names.size, len(passages), len(features)), np.nan)
    trials[person[slots >= 0], slots[slots >= 0]] = dataset.matrix(features)[slots >= 0]
    return names, trials
