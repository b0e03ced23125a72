"""Comprehension from fNIRS: k-NN on the channels and the view that a nested search chooses."""

from functools import cached_property

import numpy as np

from analytics.estimators.channel_knn import ChannelSearchKNN
from analytics.evaluation.baselines import majority
from analytics.models.dataset import Dataset
from analytics.models.methods import comprehension_report as extras
from analytics.models.methods.classes import Classifier, class_estimates
from analytics.models.methods.method import Estimated, Findings, Ratios, Tick
from analytics.models.model import Model, SignalChoice
from analytics.models.settings import Settings
from analytics.nirs.analysis import Analysis, LabelledSignals
from analytics.nirs.features import statistics_in
from analytics.nirs.search import vote_shares


class Comprehension(Classifier):
    """Workers that have done the analysis in steps set `best` and `tests`, which are then not done again."""

    simple_model = "Linear discriminant on each channel's mean and slope"
    best: np.ndarray | None = None
    tests: list[np.ndarray] | None = None

    @staticmethod
    def new_estimator(settings: Settings) -> ChannelSearchKNN:
        return ChannelSearchKNN(settings.max_channels, settings.max_k)

    def prepare(self) -> None:
        self.signals = LabelledSignals.of(self.dataset)
        self.analysis = Analysis(self.signals, self.settings.search, self.settings.shuffles)
        self.labels, self.classes = self.signals.labels, list(self.signals.classes)
        self.folds, self.passages = self.analysis.held_out, []

    def evaluate(self, tick: Tick) -> Findings:
        analysis = self.analysis
        if self.best is None:
            self.best = analysis.search_all(tick)
        self.final = analysis.choice(self.best, analysis.final_split)
        channels = [self.signals.channels[channel] for channel in self.final.channels]
        self.signal_choice = SignalChoice(channels, self.final.view, list(self.final.statistics))
        choices = [analysis.choice(self.best, fold) for fold in range(len(self.folds))]
        shares = np.empty((self.labels.size, len(self.classes)))
        for fold, choice in enumerate(choices):
            shares[self.folds[fold]] = analysis.vote_shares(choice, fold)
        baselines = self.baselines(self.signals.durations_s, self.signals.features["trend"][:, :, :2])
        findings = self.findings(shares, baselines)
        chosen = [analysis.chosen_features(choice) for choice in choices]
        others = extras.other_classifiers(self.settings.seed)
        predictions = {
            "k-NN": shares.argmax(axis=1),
            **{name: self.held_out(classifier, chosen) for name, classifier in others.items()},
            **dict(zip(("Commonest class", "Reading time", "Mean and slope"), baselines, strict=True)),
        }
        extras.describe(findings, analysis, self.best, [*choices, self.final], predictions)
        findings.arrays["training_person"] = self.person
        if (largest := len(analysis.combinations[-1])) < min(
            self.settings.max_channels, len(self.signals.channels)
        ):
            self.notes.append(
                f"With this many channels, combinations of over {largest} were too many to try."
            )
        self.shares = shares
        return findings

    @cached_property
    def fitted(self) -> ChannelSearchKNN:
        features = self.analysis.chosen_features(self.final)
        return self.new_estimator(self.settings).fit_chosen(features, self.labels, self.final.k)

    def ratios(self) -> Ratios:
        """The search scores every shuffle along with the true labels."""
        assert self.best is not None
        tests = self.tests or [
            self.analysis.test(step, self.best) for step in range(self.analysis.test_steps)
        ]
        guess_misses = np.sum(self.labels != majority(self.labels))
        return (
            {"trial": float((self.labels.size - right) / guess_misses)} for right in np.sum(tests, axis=0)
        )

    @staticmethod
    def estimate(model: Model, dataset: Dataset, training_people: set[str]) -> Estimated:
        card, knn, choice = model.card, model.estimator, model.card.signal_choice
        assert choice
        features = statistics_in(dataset.signals_in(choice.channels), choice.view)[..., choice.statistics]
        shares = np.empty((len(dataset), len(card.classes)))
        for person in set(dataset.people):
            # A training person's further trials are never judged by their own earlier ones.
            own = card.people.index(person) if person in training_people else -1
            others, rows = model.arrays["training_person"] != own, dataset.people == person
            shares[rows] = vote_shares(
                knn.neighbours_[others], knn.labels_[others], features[rows], knn.k_, len(card.classes)
            )
        return class_estimates(dataset, shares, card.classes), {}
