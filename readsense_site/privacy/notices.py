"""Telling researchers that a participant has asked to be erased."""

from django.conf import settings
from django.core.mail import get_connection, send_mass_mail
from django.template.loader import render_to_string
from django.urls import reverse

from readsense_site.jobs import outbox
from readsense_site.lab.models import Study
from readsense_site.lab.participants import Erased
from readsense_site.people.models import User
from readsense_site.privacy.models import Notice
from readsense_site.rosters.links import MAIL_TIMEOUT_S

MAIL_JOB = "privacy.mail_notice"


def tell_researchers(study: Study, code: str, erased: Erased | None) -> None:
    notice = Notice.objects.create(
        study=study, code=code, is_erased=bool(erased), **vars(erased) if erased else {}
    )
    if settings.CAN_SEND_MAIL:
        outbox.enqueue(MAIL_JOB, [notice.pk])


def mail_notice(notice_id: int) -> None:
    """The mail names nobody, since addresses are unverified and mail cannot be erased."""
    for notice in Notice.objects.filter(pk=notice_id):
        url = settings.SITE_URL + reverse("lab:study", args=[notice.study_id])
        text = render_to_string("privacy/notice_mail.txt", {"url": url})
        members = User.objects.filter(person__studies=notice.study_id, is_active=True).exclude(email=None)
        mails = [("A participant has asked to be erased", text, None, [user.email or ""]) for user in members]
        send_mass_mail(mails, connection=get_connection(timeout=MAIL_TIMEOUT_S))
