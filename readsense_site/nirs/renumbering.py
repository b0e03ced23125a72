"""Trials count on through a participant's recordings. As those come and go, no answer may change trial."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from analytics.errors import InputError
from readsense_site.lab.models import Participant, Recording, Study
from readsense_site.lab.participants import merging, moving
from readsense_site.nirs.models import NIRS, Answer, Signals
from readsense_site.nirs.trials import by_origin, study_signals, study_trials

SHIFTED = {"has_shifted_answers": True}  # The settings of a recording whose predecessor has gone


def make_room(signals: Signals, participant: Participant, own: Sequence[Answer] = ()) -> None:
    """For a recording that is new to the participant. `own` are its answers, numbered within it."""
    before, others = _other_trials(signals, participant)
    answers = list(participant.nirs_answers.all())
    if any(answer.trial > others for answer in answers):  # The table has counted it all along
        return
    for answer in answers:
        answer.trial += len(signals.trials) if answer.trial > before else 0
    for answer in own:
        answer.trial += before
    _replace(participant, [*answers, *own])


def _take_out(signals: Signals, participant: Participant) -> list[Answer]:
    """Gives the recording's answers, numbered within it."""
    before, others = _other_trials(signals, participant)
    later = list(participant.nirs_answers.filter(trial__gt=before))
    participant.nirs_answers.filter(trial__gt=before).delete()
    # A table that fits without this recording may never have counted it, and no label beats a wrong one.
    if signals.trials and all(answer.trial <= others for answer in later):
        return []
    own = [answer for answer in later if answer.trial <= before + len(signals.trials)]
    kept = [answer for answer in later if answer not in own]
    for answer in later:
        answer.trial -= before if answer in own else len(signals.trials)
    if Answer.objects.bulk_create(kept):
        participant.recordings.filter(kind=NIRS).exclude(pk=signals.recording_id).update(settings=SHIFTED)
    return own


def _other_trials(signals: Signals, participant: Participant) -> tuple[int, int]:
    """How many of the participant's other trials come before this recording, and how many there are."""
    others = Signals.objects.filter(recording__participant=participant).exclude(pk=signals.pk)
    earlier = [one for one in others if by_origin(one) < by_origin(signals)]
    return sum(len(one.trials) for one in earlier), sum(len(one.trials) for one in others)


def _replace(participant: Participant, answers: Sequence[Answer]) -> None:
    participant.nirs_answers.all().delete()
    for answer in answers:
        answer.participant = participant
    Answer.objects.bulk_create(answers)


@receiver(pre_delete, sender=Recording)
def drop_answers(instance: Recording, origin: object, **_: Any) -> None:
    """With their last recording gone, answers wait for a better copy, if they are numbered as imported."""
    if instance.kind != NIRS or isinstance(origin, Study | Participant):
        return
    own = instance.participant.recordings.filter(kind=NIRS)
    going: QuerySet[Any] = origin if isinstance(origin, QuerySet) else own.filter(pk=instance.pk)
    if own.exclude(pk__in=going).exists() or own.filter(settings=SHIFTED).exists():
        for signals in (stored := Signals.objects.filter(recording=instance)):
            _take_out(signals, instance.participant)
        stored.update(trials=[])  # For others that go in the same deletion


@receiver(moving)
def move_answers(recording: Recording, into: Participant, **_: Any) -> None:
    for signals in Signals.objects.filter(recording=recording):
        make_room(signals, into, _take_out(signals, recording.participant))


@receiver(merging)
def pass_on_answers(participant: Participant, into: Participant, **_: Any) -> None:
    rows = list(Answer.objects.filter(participant__in=(participant, into)))
    measured = Recording.objects.filter(kind=NIRS, participant__in=(participant, into))
    if len({row.participant_id for row in rows}) > 1 or len({one.participant_id for one in measured}) > 1:
        signals = sorted(
            study_signals(into.study, participant) + study_signals(into.study, into), key=by_origin
        )
        trials = enumerate(study_trials(into.study, signals), 1)
        numbers = {(one.recording.participant_id, one.trial.number): number for number, one in trials}
        for row in rows:
            if (row.participant_id, row.trial) not in numbers:
                raise InputError(
                    f"{row.participant} has an fNIRS answer for trial {row.trial}, but no such trial. "
                    "Mark the trials or correct the answers, and then merge."
                )
            row.trial = numbers[row.participant_id, row.trial]
    participant.nirs_answers.all().delete()
    _replace(into, rows)
