"""Models follow their data: retrained when what they learnt from changes, applied again when more arrives."""

from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from readsense_site.courses.deleting import deleting_page, leaving_remains
from readsense_site.courses.models import Consent, Course, Enrolment, Page, Purpose
from readsense_site.lab.models import Participant, Recording, Study
from readsense_site.lab.participants import merging, moving
from readsense_site.lab.recordings import remeasured
from readsense_site.nirs.models import NIRS, Signals
from readsense_site.nirs.runs import inputs_changed
from readsense_site.predictions.models import Application, Estimate, Predictor, SheetRow, State
from readsense_site.predictions.places import item_key
from readsense_site.predictions.sheets import link_codes
from readsense_site.predictions.sources import FROM_VISITS
from readsense_site.predictions.training import apply_again, discard, follow_data, train_again
from readsense_site.results.models import StudentSummary
from readsense_site.rosters.importing import rescored
from readsense_site.rosters.models import Item

STUDY_DELAY_S, COURSE_DELAY_S = 10, 300  # Changes within this time share one job


@receiver(post_save, sender=Consent)
def forget_who_withdrew(instance: Consent, **_: Any) -> None:
    if instance.granted or instance.purpose not in (Purpose.ACTIVITY, Purpose.GAZE):
        return
    estimates = Estimate.objects.filter(enrolment=instance.enrolment_id)
    predictors = instance.enrolment.trained_predictors.all()
    if instance.purpose == Purpose.GAZE:
        estimates = estimates.filter(application__predictor__uses_gaze=True)
        predictors = predictors.filter(uses_gaze=True)
    estimates.delete()
    train_again(predictors)


@receiver(pre_delete, sender=Enrolment)
@receiver(pre_delete, sender=Participant)
def forget_who_is_erased(instance: Enrolment | Participant, **_: Any) -> None:
    train_again(instance.trained_predictors.all())


@receiver(leaving_remains)
def leave_estimates_to_the_job(course: Course, remains: Course, **_: Any) -> None:
    discard(Application.objects.filter(Q(course=course) | Q(predictor__course=course)), remains)


@receiver(deleting_page)
def forget_deleted_page(page: Page, **_: Any) -> None:
    """Models hold its pointer paths, and estimates name it."""
    if not page.visits.exists():
        return
    from_visits = {"course": page.course_id, "data__in": FROM_VISITS}
    train_again(Predictor.objects.filter(**from_visits, file_name=""))
    of_other_models = Application.objects.filter(**from_visits, predictor__has_signal=True)
    Estimate.objects.filter(application__in=of_other_models).delete()
    apply_again(of_other_models)


@receiver(pre_delete, sender=Recording)
def forget_deleted_recording(instance: Recording, origin: object, **_: Any) -> None:
    if not isinstance(origin, Study | Participant):  # Or else `forget_who_is_erased` sees to it
        forget_recording(instance)


@receiver([moving, remeasured])
def forget_recording(recording: Recording, **_: Any) -> None:
    """As it was, it must not live on in an estimate or a model, even one that is being trained."""
    owner, kind = recording.participant, recording.kind
    in_training = Q(study=owner.study_id, state=State.WORKING, run=None)
    train_again(Predictor.objects.filter(Q(participants=owner) | in_training, data=kind).distinct())
    Estimate.objects.filter(participant=owner, application__data=kind).delete()
    follow_data(Application.objects.filter(study=owner.study_id, data=kind), STUDY_DELAY_S)


@receiver(merging)
def pass_on_imported_rows(participant: Participant, into: Participant, **_: Any) -> None:
    """Where a table has a row for both, that of the participant who stays is kept."""
    taken = SheetRow.objects.filter(participant=into, sheet=OuterRef("sheet"), trial=OuterRef("trial"))
    SheetRow.objects.filter(~Exists(taken), participant=participant).update(participant=into)
    follow_data(Application.objects.filter(study=into.study_id), 0)


@receiver(post_save, sender=Participant)
def adopt_imported_rows(instance: Participant, **_: Any) -> None:
    link_codes(instance.study)


@receiver(post_save, sender=Signals)
def follow_signals(instance: Signals, **_: Any) -> None:
    follow_nirs_study(instance.recording.participant.study)


@receiver(inputs_changed)
def follow_nirs_study(study: Study, **_: Any) -> None:
    """Runs are kept to be compared, so they are not repeated. One that is overtaken stops estimating."""
    concerned = Application.objects.filter(Q(study=study) | Q(predictor__study=study), data=NIRS)
    follow_data(concerned, STUDY_DELAY_S)


@receiver(post_save, sender=StudentSummary)
def estimate_new_reading(instance: StudentSummary, **_: Any) -> None:
    in_course = Application.objects.filter(course__enrolments=instance.enrolment_id, data__in=FROM_VISITS)
    if in_course.exists():
        # The whole class is estimated anew, so a large one waits longer: a second for each student.
        size = Enrolment.objects.filter(course__enrolments=instance.enrolment_id).count()
        follow_data(in_course, max(COURSE_DELAY_S, size))


@receiver(rescored)
def learn_corrected_scores(items: set[Item], **_: Any) -> None:
    train_again(
        Predictor.objects.filter(Q(label__in=[item_key(item) for item in items]) | Q(score_item__in=items))
    )


@receiver(pre_delete, sender=Item)
def forget_deleted_scores(instance: Item, **_: Any) -> None:
    Predictor.objects.filter(course=instance.course_id, label=item_key(instance)).delete()
