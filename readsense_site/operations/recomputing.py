"""Making every derived result again from raw batches and stored recordings, by the usual jobs."""

import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q, QuerySet

from readsense_site.courses import changes
from readsense_site.courses.models import Course
from readsense_site.jobs.models import Job
from readsense_site.lab.models import Recording, Study
from readsense_site.lab.recordings import reanalyse
from readsense_site.nirs.models import ChannelFeatures, Run, RunTrial
from readsense_site.nirs.planning import is_outdated
from readsense_site.predictions.models import Application, Predictor, State
from readsense_site.predictions.training import apply_again, train_again
from readsense_site.results.models import VisitResult

DERIVING_APPS = r"^(results|teaching|lab|nirs|predictions)\."
LONGEST_CHAIN = 6  # topics, student, page, outcomes, course, estimates


def stages(retrain: bool = False) -> Iterator[str]:
    """Asks for the work a stage at a time. Each must be finished before the next is taken."""
    for course in Course.objects.all():
        _redo_course(course)
    for study in Study.objects.all():
        reanalyse(study, Recording.objects.filter(participant__study=study))
    yield "Visits, summaries and lab recordings"
    _redo_models(retrain)
    yield "fNIRS runs, models and estimates"


@transaction.atomic
def _redo_course(course: Course) -> None:
    """Pages show the old results until the new ones replace them."""
    VisitResult.objects.filter(visit__enrolment__course=course).update(method_version=0)
    readers = course.enrolments.filter(Q(visits__isnull=False) | Q(summary__isnull=False))
    changes.topics_changed(course.pk)
    changes.students_changed(readers.values_list("pk", flat=True).distinct())
    changes.class_changed(course)


@transaction.atomic
def _redo_models(retrain: bool) -> None:
    """A model whose data may have changed or expired cannot be made again, so it stays unless `retrain`."""
    trained = Predictor.objects.filter(state=State.READY)
    own = Predictor.objects.filter(Q(state=State.READY) | Q(run__state=Run.State.FAILED), file_name="")
    if not settings.INFERENCE_ALLOWED:  # Training in a course would be refused
        own = own.filter(course=None)
    if not retrain:
        unchanged = [run for run in Run.objects.filter(predictor__in=trained) if not is_outdated(run)]
        own = own.filter(Q(run__in=unchanged) | Q(saved=None) | Q(report=None))
    train_again(own)
    of_kept_runs = RunTrial.objects.filter(run__trial_count__gt=0)
    ChannelFeatures.objects.exclude(recipe__in=of_kept_runs.values("recipe")).delete()
    if settings.INFERENCE_ALLOWED:
        apply_again(Application.objects.filter(predictor__in=trained))


def deriving_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind__regex=DERIVING_APPS)


def wait_for_jobs(pause: Callable[[], None]) -> None:
    """A site in use always has new jobs, so this waits only for those that the present ones can lead to."""
    pending = deriving_jobs().filter(has_failed=False)
    for _ in range(LONGEST_CHAIN):
        present = pending.filter(pk__lte=pending.aggregate(last=Max("pk"))["last"] or 0)
        present.filter(attempts=0, lease="", not_before_s__gt=time.time()).update(not_before_s=time.time())
        while present.exists():
            pause()
    while pending.exists() and _lab_is_busy():  # An fNIRS run is a chain of any length
        pause()


def _lab_is_busy() -> bool:
    return Recording.objects.filter(state=Recording.State.WAITING).exists() or any(
        model.objects.filter(state=State.WORKING).exists() for model in (Predictor, Application)
    )
