"""A study's trials, numbered through each participant's recordings and joined to their answers."""

from collections import Counter
from dataclasses import dataclass, replace

from analytics.nirs import labels
from analytics.nirs.trials import Trial
from readsense_site.lab.models import Participant, Recording, Study
from readsense_site.nirs.models import Answer, Signals
from readsense_site.web.listing import in_natural_order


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
    return sorted(ordered, key=lambda signals: in_natural_order(signals.recording.participant.code))


def by_origin(signals: Signals) -> tuple[str, int]:
    return in_natural_order(signals.origin), signals.recording_id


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


def recording_trials(study: Study, recording: Recording) -> list[StudyTrial]:
    trials = study_trials(study, study_signals(study, recording.participant))
    return [trial for trial in trials if trial.recording == recording]
