"""Correcting participants' codes, and erasing one participant."""

from dataclasses import dataclass

from django.db import transaction
from django.dispatch import Signal

from analytics.errors import InputError
from readsense_site.lab import deleting
from readsense_site.lab.belongings import Belongings
from readsense_site.lab.models import ErasedCode, Participant, Recording, Upload
from readsense_site.lab.studies import touch
from readsense_site.people.api_tokens import digest

# Sent before `participant` is deleted, so that what other apps hold about them can pass to `into`.
merging = Signal()
# Sent before `recording` passes to the participant `into`.
moving = Signal()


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
    merging.send(Participant, participant=participant, into=other)
    participant.recordings.update(participant=other)
    participant.delete()
    return other


@transaction.atomic
def reassign(recording: Recording, code: str) -> Participant:
    """Give one recording to the participant with this code, who is made if need be."""
    study = recording.participant.study
    touch(study.pk)
    into, _ = study.participants.get_or_create(code=code)
    if into != recording.participant:
        moving.send(Recording, recording=recording, into=into)
    recording.participant = into
    recording.save(update_fields=["participant"])
    deleting.delete_bare_participants(study)
    return recording.participant


@dataclass(frozen=True)
class Erased:
    files: int
    sharers: int  # Other participants whose recordings came from those files


@transaction.atomic
def erase(participant: Participant) -> Erased:
    """Delete their recordings, and every file that holds them or is theirs. Others' recordings stay whole."""
    study = participant.study
    touch(study.pk)
    belongings, files_before = Belongings(participant), study.uploads.count()
    originals = list(study.uploads.filter(recordings__participant=participant).distinct())
    sharers = (
        belongings.others.filter(upload__in=originals).values("participant").distinct().order_by().count()
    )
    doomed, texts = [*originals, *belongings.uploads()], [text.pk for text in belongings.stimuli()]
    codes = {participant.code, *map(code_as_read, participant.recordings.all())}
    participant.delete()
    study.stimuli.filter(pk__in=texts).delete()
    deleting.delete_originals(study, doomed)
    if study.uploads.filter(state__in=Upload.BUSY + Upload.STUCK).exists():
        ErasedCode.objects.bulk_create(ErasedCode(study=study, digest=digest(code)) for code in codes)
    return Erased(files_before - study.uploads.count(), sharers)


def erase_again(upload: Upload) -> None:
    """In the transaction that imports it, for anyone who was erased since it, or its zip, arrived."""
    sent = upload
    while sent.archive:
        sent = sent.archive
    erased = set(
        upload.study.erased_codes.filter(erased_at__gt=sent.created_at).values_list("digest", flat=True)
    )
    if erased and (
        back := [one.pk for one in upload.recordings.all() if digest(code_as_read(one)) in erased]
    ):
        owners = list(upload.recordings.filter(pk__in=back).values_list("participant", flat=True))
        upload.recordings.filter(pk__in=back).delete()
        upload.study.participants.filter(pk__in=owners, recordings=None).delete()
        deleting.delete_originals(upload.study, [upload])


def code_as_read(recording: Recording) -> str:
    return recording.part.rpartition(" ")[0]
