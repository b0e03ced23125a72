"""Sign-in links, mailed to an address that is on a roster."""

from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from readsense_site.jobs import outbox
from readsense_site.rosters.models import Entry, MailedLink

MAIL_JOB = "rosters.mail_link"
LIFETIME = timedelta(hours=1)


@transaction.atomic
def ask_for_link(address: str, next_path: str) -> None:
    MailedLink.objects.filter(expires_at__lt=timezone.now()).delete()
    if Entry.objects.filter(address=address).exists():
        link = MailedLink.objects.create(
            address=address, next_path=next_path, expires_at=timezone.now() + LIFETIME
        )
        outbox.enqueue(MAIL_JOB, [link.pk])
        outbox.hurry(MAIL_JOB, link.pk)


def mail_link(link_id: int) -> None:
    """The mail holds nothing that an instructor typed, since they choose where it goes."""
    for link in MailedLink.objects.filter(pk=link_id):
        url = settings.SITE_URL + reverse("rosters:open_link", args=[link.code])
        send_mail(
            "Your ReadSense sign-in link",
            render_to_string("rosters/link_mail.txt", {"url": url}),
            None,
            [link.address],
        )
