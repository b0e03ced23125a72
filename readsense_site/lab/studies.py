"""Making and deleting studies, and letting colleagues in."""

from django.db import transaction
from django.db.models import F

from readsense_site.lab.models import Study, StudyInvitation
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
