"""Links the demo's simulated participants to its students, once the workers have imported them."""

from django.db import transaction
from django.db.models import F

from readsense_site.courses.groups import Group
from readsense_site.courses.models import Course
from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.lab.progress import progress
from readsense_site.profiles import linking, sharing
from readsense_site.profiles.models import Admission

LINK_JOB = "demo.link_participants"
RETRY_S = 2
FULL_PROFILES = 5


def link_when_imported(course: Course, *studies: Study) -> None:
    admissions = [Admission.objects.create(course=course, study=study) for study in studies]
    outbox.enqueue(LINK_JOB, [admission.pk for admission in admissions], RETRY_S)


@transaction.atomic
def link_participants(admission_id: int) -> None:
    """Simulated students share. The demo's own student is left with a request to answer."""
    if (admission := Admission.objects.filter(pk=admission_id, links=None).first()) is None:
        return
    if progress(admission.study).files_waiting:
        outbox.enqueue(LINK_JOB, [admission_id], RETRY_S)
        return
    group = Group(admission.course)
    simulated = group.students.filter(person__is_simulated=True).order_by(
        F("shares_gaze").desc(nulls_last=True), "pk"
    )
    visitors = group.students.filter(person__is_simulated=False).order_by("pk")
    pairs = zip(admission.study.participants.all(), [*simulated[:FULL_PROFILES], *visitors[:1]], strict=False)
    linking.link(admission, [(participant.pk, student.pk) for participant, student in pairs])
    for link in admission.links.filter(enrolment__person__is_simulated=True):
        sharing.choose(link, True)
