"""Making studies, letting colleagues in, and telling how far their work has come."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, F, Q

from readsense_site.lab.access import recordings_of
from readsense_site.lab.models import Recording, Study, StudyInvitation, Upload
from readsense_site.people.models import Person


@transaction.atomic
def create_study(title: str, researcher: Person, is_simulated: bool = False) -> Study:
    study = Study.objects.create(title=title, is_simulated=is_simulated)
    study.members.add(researcher)
    return study


@transaction.atomic
def accept_invitation(invitation: StudyInvitation, person: Person) -> bool:
    if not invitation.claim():
        return False
    invitation.study.members.add(person)
    return True


@transaction.atomic
def delete_study(study: Study) -> None:
    touch(study.pk)
    study.delete()


def touch(study_id: int) -> bool:
    """Tell open pages of a change; False if the study is gone.

    Call it first in a transaction: it locks the study's row, so that writers take turns.
    """
    return Study.objects.filter(pk=study_id).update(revision=F("revision") + 1) > 0


@dataclass(frozen=True)
class Progress:
    files: int
    files_waiting: int
    files_failed: int
    files_needing_mapping: int
    recordings: int
    recordings_waiting: int
    recordings_failed: int

    @property
    def is_busy(self) -> bool:
        return self.files_waiting + self.recordings_waiting > 0

    @property
    def files_done(self) -> int:
        return self.files - self.files_waiting

    @property
    def recordings_done(self) -> int:
        return self.recordings - self.recordings_waiting


def progress(study: Study) -> Progress:
    # Files first: work moves from them to recordings, so this order cannot miss any.
    files = study.uploads.aggregate(
        files=Count("pk"),
        files_waiting=Count("pk", filter=Q(state__in=Upload.BUSY)),
        files_failed=Count("pk", filter=Q(state=Upload.State.FAILED)),
        files_needing_mapping=Count("pk", filter=Q(state=Upload.State.NEEDS_MAPPING)),
    )
    recordings = recordings_of(study).aggregate(
        recordings=Count("pk"),
        recordings_waiting=Count("pk", filter=Q(state=Recording.State.WAITING)),
        recordings_failed=Count("pk", filter=Q(state=Recording.State.FAILED)),
    )
    return Progress(**files, **recordings)
