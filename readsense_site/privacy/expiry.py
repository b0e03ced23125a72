"""Deleting what has been kept for as long as students were told."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from readsense_site.courses.models import Course
from readsense_site.jobs import outbox
from readsense_site.lab.files import delete_loose
from readsense_site.predictions.models import Application, Estimate, Predictor, State
from readsense_site.predictions.sources import FROM_VISITS
from readsense_site.predictions.training import apply_again, train_again
from readsense_site.privacy.models import Access
from readsense_site.privacy.visits import delete_visits
from readsense_site.rosters.models import MailedLink
from readsense_site.tracking.models import Visit

EXPIRE_JOB = "privacy.expire"
# Keeps each transaction short, since on SQLite ingest waits for it.
VISITS_PER_JOB = 200


def expire(_key: int) -> None:
    now = timezone.now()
    cutoff = now - timedelta(days=settings.KEEP_VISITS_DAYS)
    if (
        course_id := Visit.objects.filter(started_at__lt=cutoff)
        .values_list("page__course", flat=True)
        .first()
    ):
        _expire_some(course_id, cutoff)
        return
    delete_loose()
    Access.objects.filter(at__lt=cutoff).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    MailedLink.objects.filter(expires_at__lt=now).delete()
    if not settings.CAMERA_ALLOWED:
        train_again(Predictor.objects.filter(uses_gaze=True, saved__isnull=False, file_name=""))


@transaction.atomic
def _expire_some(course_id: int, cutoff: datetime) -> None:
    old = Visit.objects.filter(page__course=course_id, started_at__lt=cutoff).order_by("pk")
    reader_of = dict(old.values_list("pk", "enrolment")[:VISITS_PER_JOB])
    readers = set(reader_of.values())
    for course in Course.objects.filter(pk=course_id):
        delete_visits(course, Visit.objects.filter(pk__in=reader_of))
    # Models hold pointer paths, and estimates hold the path that they are about.
    may_hold_them = Q(enrolments__in=readers) | Q(course=course_id, state=State.WORKING)
    train_again(Predictor.objects.filter(may_hold_them, data__in=FROM_VISITS).distinct())
    estimates = Estimate.objects.filter(enrolment__in=readers, application__data__in=FROM_VISITS)
    apply_again(Application.objects.filter(pk__in=estimates.values("application")))
    estimates.delete()
    outbox.enqueue(EXPIRE_JOB, [0])
