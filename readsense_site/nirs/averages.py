"""The average trial of each class."""

from collections import defaultdict

import numpy as np

from analytics.nirs import labels
from analytics.nirs.features import BASELINE_SHARE
from readsense_site.nirs.signals import trial_outlines
from readsense_site.nirs.trials import StudyTrial


def class_averages(trials: list[StudyTrial], pair: str, labeling: str) -> dict[str, np.ndarray]:
    """By class, (people, chromophores, samples) of each one's mean change since a trial's start.

    If no trial has a label, all are one class.
    """
    classes = labels.LABELINGS[labeling].classes
    usable = [one for one in trials if not one.trial.problem and pair not in one.missing_pairs]
    named = [(classes[label], one) for one in usable if (label := one.label(labeling)) is not None]
    outlines = {
        signals: trial_outlines(signals, pair)
        for signals in {one.signals for one in usable}
        if pair in signals.pairs
    }
    groups: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for name, one in named or [("all trials", one) for one in usable]:
        if one.signals in outlines:
            outline = outlines[one.signals][one.index]
            start = outline[:, : round(outline.shape[1] * BASELINE_SHARE)].mean(axis=1, keepdims=True)
            groups[name][one.answer.participant].append(outline - start)
    return {
        name: np.array([np.mean(own, axis=0) for own in groups[name].values()]) for name in sorted(groups)
    }
