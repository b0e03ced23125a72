"""Workers say that they are alive, for the status page."""

import contextlib
import os
import socket
from datetime import timedelta
from typing import Any

from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from readsense_site.jobs.chores import repeat
from readsense_site.operations.models import Heartbeat

EVERY_S = 15
SILENT_AFTER = timedelta(seconds=3 * EVERY_S)


def key_digest() -> str:
    return salted_hmac("operations.heartbeat", "", algorithm="sha256").hexdigest()


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def alive() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER)


def beat(queue: str) -> None:
    fields = {"queue": queue, "seen_at": timezone.now(), "key_digest": key_digest()}
    if not Heartbeat.objects.filter(pk=own_name()).update(**fields):
        Heartbeat.objects.create(pk=own_name(), **fields)
        Heartbeat.objects.filter(seen_at__lt=timezone.now() - SILENT_AFTER).delete()


def start(sender: Any, **_: Any) -> None:
    [queue] = sender.app.amqp.queues.consume_from
    repeat(lambda: beat(queue), EVERY_S)


def stop(**_: Any) -> None:
    with contextlib.suppress(Error):
        Heartbeat.objects.filter(pk=own_name()).delete()
