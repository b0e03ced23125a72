"""From bytes to committed rows. The socket, HTTP and the demo all come through `admit` and `commit`."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection, transaction
from django.utils import timezone

from analytics.errors import InputError
from analytics.visit.wire import MAX_BATCH_BYTES, MAX_VISIT_BYTES, check_batch, without_gaze
from readsense_site.courses import changes
from readsense_site.tracking.models import Visit
from readsense_site.tracking.refusals import Refused, Reply, no_consent, unavailable
from readsense_site.tracking.tokens import CREDENTIALS_SQL
from readsense_site.tracking.visits import OpenVisit
from readsense_site.web.outages import is_outage

logger = logging.getLogger(__name__)

# Three parameters a row stay under both databases' limits.
MAX_BATCHES_PER_COMMIT = 5_000
MAY_BE_RECORDED = """(
    SELECT shares_activity AND CASE role
        WHEN 'anonymous' THEN (SELECT allows_anonymous FROM courses_course WHERE id = reader.course_id)
        ELSE (SELECT is_active FROM people_user WHERE person_id = reader.person_id) IS NOT FALSE END
    FROM courses_enrolment AS reader WHERE id = enrolment_id
) AND (
    SELECT origin = '' OR origin IN (SELECT origin FROM courses_site WHERE course_id = page.course_id)
    FROM courses_page AS page WHERE id = page_id
)"""


class Admitted(NamedTuple):
    visit: OpenVisit
    seq: int
    has_gaze: bool
    data: bytes


def admit(visit: OpenVisit, data: bytes) -> Admitted:
    """Check one batch on its own, so that a bad one never reaches a shared commit."""
    visit.allowance.spend(len(data))
    if len(data) > MAX_BATCH_BYTES:
        raise Refused("size", f"A batch holds at most {MAX_BATCH_BYTES // 1024} KiB.")
    if visit.stored_bytes + len(data) > MAX_VISIT_BYTES:
        raise Refused("size", f"A visit holds at most {MAX_VISIT_BYTES // 1024**2} MiB.")
    try:
        header = check_batch(data)
    except InputError as error:
        raise Refused("malformed", str(error)) from None
    visit.stored_bytes += len(data)
    return Admitted(visit, header.seq, header.has_gaze, data)


def commit(batches: Sequence[Admitted]) -> list[Reply]:
    """Store batches of any visits in one transaction, and give the reply to each."""
    try:
        delay_s = changes.rerun_delay_s()
        with transaction.atomic():
            return store(batches, delay_s)
    except Error as error:
        logger.error("Could not store %d batches: %s", len(batches), error, exc_info=not is_outage(error))
        for batch in batches:
            batch.visit.stored_bytes -= len(batch.data)
        connection.close()
        return [unavailable().reply] * len(batches)


def ingest(visit: OpenVisit, batches: Iterable[bytes]) -> list[Reply]:
    """Admit and commit batches of one visit."""
    outcomes: list[Admitted | Reply] = []
    for data in batches:
        try:
            outcomes.append(admit(visit, data))
        except Refused as refusal:
            outcomes.append(refusal.reply)
    admitted = [outcome for outcome in outcomes if isinstance(outcome, Admitted)]
    replies = iter(commit(admitted) if admitted else [])
    return [next(replies) if isinstance(outcome, Admitted) else outcome for outcome in outcomes]


def store(batches: Sequence[Admitted], delay_s: float) -> list[Reply]:
    # Read here, inside the transaction, so that a withdrawal or a loss of access stops open sockets too.
    recorded = mark_recorded({batch.visit.id for batch in batches})
    with_gaze = sharing_gaze({batch.visit.id for batch in batches if batch.has_gaze})
    replies: list[Reply] = []
    values: list[int | bytes] = []
    for visit, seq, has_gaze, data in batches:
        if visit.id not in recorded:
            replies.append(no_consent().reply)
        elif recorded[visit.id][1] != visit.credentials:
            replies.append(Refused("token", "The token is no longer valid.").reply)
        elif has_gaze and visit.id not in with_gaze:
            values += (visit.id, seq, without_gaze(data))
            replies.append({"ack": seq, "gaze": False})
        else:
            values += (visit.id, seq, data)
            replies.append({"ack": seq})
    if values:
        # Plain SQL: building a model instance per batch would cost more than all the rest of ingest.
        rows = ",".join(["(%s,%s,%s)"] * (len(values) // 3))
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO tracking_batch (visit_id, seq, data) VALUES {rows} ON CONFLICT DO NOTHING",
                values,
            )
    changes.students_changed((enrolment_id for enrolment_id, _ in recorded.values()), delay_s)
    return replies


def mark_recorded(visit_ids: set[int]) -> dict[int, tuple[int, str]]:
    """Mark for analysis the visits that may still be recorded, and give each one's reader and credentials."""
    ids = ",".join(map(str, sorted(visit_ids)))
    # In one order, or two web processes that hold resent batches could deadlock.
    locking = "ORDER BY id FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            UPDATE tracking_visit SET revision = revision + 1, last_batch_at = %s
            WHERE id IN (SELECT id FROM tracking_visit WHERE id IN ({ids}) {locking})
                AND {MAY_BE_RECORDED}
            RETURNING id, enrolment_id, {CREDENTIALS_SQL}
            """,
            [connection.ops.adapt_datetimefield_value(timezone.now())],
        )
        return {pk: (enrolment_id, credentials) for pk, enrolment_id, credentials in cursor.fetchall()}


def sharing_gaze(visit_ids: set[int]) -> set[int]:
    if not visit_ids or not settings.CAMERA_ALLOWED:
        return set()
    visits = Visit.objects.filter(
        pk__in=visit_ids, enrolment__shares_gaze=True, enrolment__course__offers_gaze=True
    )
    return set(visits.values_list("pk", flat=True))
