"""A course lets a study in. Until it does, the study's researchers can learn nothing of its class."""

from django.db import transaction

from readsense_site.lab.models import Study
from readsense_site.profiles.models import Admission, AdmissionInvitation


@transaction.atomic
def accept_invitation(invitation: AdmissionInvitation, study: Study) -> Admission | None:
    """None if the invitation has been used."""
    if not invitation.claim():
        return None
    return Admission.objects.get_or_create(course=invitation.course, study=study)[0]
