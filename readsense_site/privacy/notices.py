"""Telling researchers of a participant's request."""

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.lab.participants import Erased
from readsense_site.lab.studies import touch
from readsense_site.people.models import User
from readsense_site.privacy.models import Claim, Notice
from readsense_site.profiles.models import Link

MAIL_JOB = "privacy.mail_researchers"


def tell_researchers(study: Study, code: str, erased: Erased | None) -> None:
    Notice.objects.create(study=study, code=code, is_erased=bool(erased), **vars(erased) if erased else {})
    _ask_for_mail(study.pk)


@transaction.atomic
def ask_to_confirm(link: Link) -> None:
    touch(link.participant.study_id)
    if Claim.objects.get_or_create(link=link)[1]:
        _ask_for_mail(link.participant.study_id)


def _ask_for_mail(study_id: int) -> None:
    if settings.CAN_SEND_MAIL:
        outbox.enqueue(MAIL_JOB, [study_id])


def mail_researchers(study_id: int) -> None:
    """The mail names nobody, since addresses may be unverified and mail cannot be erased."""
    text = render_to_string(
        "privacy/notice_mail.txt", {"url": settings.SITE_URL + reverse("lab:study", args=[study_id])}
    )
    members = User.objects.filter(person__studies=study_id, is_active=True)
    subject = "A participant's request about their data"
    mails = [(subject, text, None, [user.shown_address]) for user in members if user.shown_address]
    send_mass_mail(mails)
