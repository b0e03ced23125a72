"""Correcting participants' codes, and erasing one participant."""

from django.db import transaction

from analytics.errors import InputError
from readsense_site.lab import uploads
from readsense_site.lab.models import Participant, Recording
from readsense_site.lab.studies import touch


@transaction.atomic
def rename(participant: Participant, code: str, may_merge: bool = False) -> Participant:
    """The participant who has the code afterwards."""
    touch(participant.study_id)
    other = participant.study.participants.filter(code=code).exclude(pk=participant.pk).first()
    if other is None:
        participant.code = code
        participant.save(update_fields=["code"])
        return participant
    if not may_merge:
        raise InputError(f"Another participant is called {code}. Choose to merge if they are one person.")
    participant.recordings.update(participant=other)
    participant.delete()
    return other


@transaction.atomic
def reassign(recording: Recording, code: str) -> Participant:
    """Give one recording to the participant with this code, who is made if need be."""
    study = recording.participant.study
    touch(study.pk)
    recording.participant, _ = study.participants.get_or_create(code=code)
    recording.save(update_fields=["participant"])
    study.participants.filter(recordings=None).delete()
    return recording.participant


@transaction.atomic
def erase(participant: Participant) -> None:
    """Delete their recordings, and every original that holds them. Others' recordings stay whole."""
    study = participant.study
    touch(study.pk)
    originals = list(study.uploads.filter(recordings__participant=participant).distinct())
    participant.delete()
    uploads.delete_originals(study, originals)
