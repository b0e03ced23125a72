"""What a reader and a page get during an outage, and how soon each is served again after it."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import urlencode

from django.db import connection, transaction

from benchmarks.faults.course import make_class
from benchmarks.faults.readers import (
    Delivery,
    Reader,
    acknowledged,
    await_acknowledgements,
    deliveries,
    request,
)
from benchmarks.site import RunningSite, eventually
from readsense_site.courses import changes
from readsense_site.jobs import outbox
from readsense_site.people.models import User

OUTAGE_S = 5
FILLING_S = 30
CSRF_TOKEN = "a" * 32


@contextlib.contextmanager
def sqlite_locked() -> Iterator[None]:
    """SQLite has no server to lose. The nearest thing is another program that keeps its write lock."""
    with transaction.atomic():
        yield


def sit_out(
    site: RunningSite, crowd: list[Reader], outages: Mapping[str, AbstractContextManager[None]]
) -> dict[str, Any]:
    probes = make_class(site.url, 1)
    reading = next(probes.readings(0))
    user = User.objects.create_user("probe@example.org", "Probe")
    user.set_password(CSRF_TOKEN)
    user.save()

    def sign_in() -> int:
        form = {"login": user.email, "password": CSRF_TOKEN, "csrfmiddlewaretoken": CSRF_TOKEN}
        headers = {"Cookie": f"csrftoken={CSRF_TOKEN}", "Content-Type": "application/x-www-form-urlencoded"}
        return request(site.url, "/accounts/login/", urlencode(form), headers)[0]

    def stores_a_visit() -> bool:
        delivery = Delivery(site.url, probes.crowd[0].token, reading)
        return delivery.by_http(reading.batches[:1]) == [{"ack": 0}]

    def runs_a_job() -> bool:
        changes.course_changed(probes.course.pk)
        return eventually(lambda: not outbox.pending(changes.UPDATE_COURSE).filter(key=probes.course.pk))

    def refused() -> int:
        return sum(each.refused for each in deliveries(crowd))

    figures: dict[str, Any] = {}
    for name, outage in outages.items():
        await_acknowledgements(crowd)
        connection.close()
        refused_before = refused()
        with outage:
            if name == "disk_full":  # A database goes on until the room in its own files is used up
                eventually(lambda: not stores_a_visit(), FILLING_S)
            time.sleep(0.5)
            acknowledged_before, began_s = acknowledged(crowd), time.monotonic()
            # A locked SQLite makes writers wait, for up to half a minute.
            during = {} if name == "database_locked" else {"sign_in_status": sign_in()}
            time.sleep(max(0, began_s + OUTAGE_S - time.monotonic()))
            during["acknowledged"] = acknowledged(crowd) - acknowledged_before
            during["refused"] = refused() - refused_before
        ended_s = time.monotonic()
        services: dict[str, Callable[[], bool]] = {
            "ingest": stores_a_visit,
            "sign_in": lambda: sign_in() == 302,
            "jobs": runs_a_job,
        }
        resumed_s = {}
        for service, works in services.items():
            eventually(works)
            resumed_s[service] = round(time.monotonic() - ended_s, 1)
        figures[name] = during | {"resumed_s": resumed_s}
    return figures
