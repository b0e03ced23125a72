"""A model holds its training people's data, so it is trained again when one withdraws or is erased."""

from typing import Any

from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from readsense_site.courses.models import Consent, Enrolment, Purpose
from readsense_site.lab.models import Participant
from readsense_site.predictions.models import Estimate
from readsense_site.predictions.sheets import link_codes
from readsense_site.predictions.training import train_again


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


@receiver(post_save, sender=Participant)
def adopt_imported_rows(instance: Participant, **_: Any) -> None:
    link_codes(instance.study)
