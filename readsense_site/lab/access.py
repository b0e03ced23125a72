"""Who may see a study: its members. Anyone else gets 404, so that they learn nothing."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from readsense_site.lab.models import Recording, Study
from readsense_site.people.models import User


def own_studies(user: User) -> QuerySet[Study]:
    return Study.objects.filter(members=user.person_id).order_by("-pk")


def own_study(user: User, study_id: int) -> Study:
    return get_object_or_404(own_studies(user), pk=study_id)


def recordings_of(study: Study | int, kind: str | None = None) -> QuerySet[Recording]:
    recordings = Recording.objects.filter(participant__study=study, **({"kind": kind} if kind else {}))
    return recordings.select_related("participant").order_by("participant__code", "pk")
