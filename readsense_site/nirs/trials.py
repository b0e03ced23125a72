"""A study's trials, numbered through each participant's recordings and joined to their answers."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from analytics.nirs import labels
from analytics.nirs.features import BASELINE_SHARE
from analytics.nirs.trials import Trial
from readsense_site.lab.models import Participant, Recording, Study
from readsense_site.nirs.models import Answer, Signals
from readsense_site.nirs.signals import pairs_of, trial_outlines


@dataclass(frozen=True)
class StudyTrial:
    signals: Signals
    index: int  # within the recording
    trial: Trial  # numbered within the participant
    answer: labels.Answer

    @property
    def recording(self) -> Recording:
        return self.signals.recording

    @property
    def missing_pairs(self) -> list[str]:
        return self.signals.gaps.get(str(self.index + 1), [])

    def label(self, labeling: str) -> int | None:
        return None if self.trial.problem else labels.label_of(self.answer, labeling)


def study_signals(study: Study, participant: Participant | None = None) -> list[Signals]:
    """By participant and then by file name, which is the order that trials count in."""
    whose = {"recording__participant": participant} if participant else {}
    found = Signals.objects.filter(recording__participant__study=study, **whose)
    ordered = sorted(found.select_related("recording__participant"), key=by_origin)
    return sorted(ordered, key=lambda signals: in_counting_order(signals.recording.participant.code))


def by_origin(signals: Signals) -> tuple[list[str], int]:
    return in_counting_order(signals.origin), signals.recording_id


def study_trials(study: Study, signals: list[Signals]) -> list[StudyTrial]:
    stored = Answer.objects.filter(participant__study=study)
    answers = {
        row[:2]: row[2:] for row in stored.values_list("participant", "trial", "correct", "rating", "text")
    }
    counted: Counter[int] = Counter()
    trials = []
    for one in signals:
        participant = one.recording.participant
        for index, fields in enumerate(one.trials):
            counted[participant.pk] += 1
            number = counted[participant.pk]
            answer = labels.Answer(participant.code, number, *answers.get((participant.pk, number), ()))
            trials.append(StudyTrial(one, index, replace(Trial(**fields), number=number), answer))
    return trials


def in_counting_order(name: str) -> list[str]:
    """A sort key that puts "run2" before "run10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def recording_trials(study: Study, recording: Recording) -> list[StudyTrial]:
    trials = study_trials(study, study_signals(study, recording.participant))
    return [trial for trial in trials if trial.recording == recording]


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
        if pair in pairs_of(signals)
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
