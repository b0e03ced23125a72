"""Workers say that they are alive, for the status page."""

import contextlib
import os
import socket
import threading
import time
from datetime import timedelta
from typing import Any

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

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

    def keep_beating() -> None:
        while True:
            with contextlib.suppress(Error):  # The worker itself logs that the database is down
                beat(queue)
            connection.close()
            time.sleep(EVERY_S)

    threading.Thread(target=keep_beating, daemon=True).start()


def stop(**_: Any) -> None:
    with contextlib.suppress(Error):
        Heartbeat.objects.filter(pk=own_name()).delete()
