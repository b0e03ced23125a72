"""Keeps a course's members in step with the LMS. Nothing changes until the whole list has arrived."""

import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from analytics.errors import InputError
from readsense_site.courses.models import Course, Role
from readsense_site.jobs import outbox
from readsense_site.lti import accounts, enrolling
from readsense_site.lti.messages import Participant
from readsense_site.lti.models import Context, Launch, Member, Platform
from readsense_site.lti.names_and_roles import fetch_participants
from readsense_site.lti.roster import Roster

SYNC = "lti.sync"
DAY_S = 86_400
RETRY_S = 3_600
DORMANT_AFTER = timedelta(days=120)
# SQLite has one writer, and those who wait for it try again every 0.1 s. A live class must get its turn.
PEOPLE_PER_TRANSACTION, PAUSE_S = 20, 0.1


@transaction.atomic
def ask(context: Context) -> None:
    if context.members_url:
        Context.objects.filter(pk=context.pk).update(is_syncing=True)
        outbox.enqueue(SYNC, [context.pk])


def run(context_id: int) -> None:
    """Also plans the next run, for as long as people open the course."""
    Launch.objects.filter(expires_at__lt=timezone.now()).delete()
    context = Context.objects.filter(pk=context_id).select_related("course", "deployment").first()
    if context is None or context.course is None:
        return
    platform, started_at = Platform.objects.get(pk=context.deployment.registration_id), timezone.now()
    try:
        if not (platform.is_active and context.deployment.is_active):
            raise InputError("The administrator has switched off the connection to this LMS.")
        apply(context.course, platform.issuer, fetch_participants(platform, context), started_at)
    except InputError as error:
        finish(context_id, str(error))
    else:
        finish(context_id)


@transaction.atomic
def finish(context_id: int, error: str = "") -> None:
    now, context = timezone.now(), Context.objects.filter(pk=context_id)
    synced_at = F("synced_at") if error else now
    context.update(is_syncing=False, sync_error=error, sync_tried_at=now, synced_at=synced_at)
    if context.filter(launched_at__gt=now - DORMANT_AFTER).exists():
        failed_lately = error and context.filter(synced_at__gt=now - timedelta(days=2)).exists()
        outbox.enqueue(SYNC, [context_id], RETRY_S if failed_lately else DAY_S)


def apply(course: Course, issuer: str, participants: list[Participant], listed_at: datetime) -> None:
    """A launch since `listed_at` is newer than the list, so what it said stands."""
    members = Member.objects.filter(
        enrolment__course=course, enrolment__person__identities__issuer=accounts.identity_issuer(issuer)
    ).annotate(subject=F("enrolment__person__identities__subject"))
    known = {
        member.subject: member
        for member in members.select_related("enrolment__person", "enrolment__roster_entry").defer(
            "enrolment__roster_entry__scores"
        )
    }
    _drop_shared_ids(participants)
    changed = [each for each in participants if _differs(known.get(each.subject), each)]
    roster = Roster(course)
    for start in range(0, len(changed), PEOPLE_PER_TRANSACTION):
        time.sleep(PAUSE_S if start else 0)
        with transaction.atomic():
            enrolling.lock(course)
            newer = set(members.filter(confirmed_at__gt=listed_at).values_list("subject", flat=True))
            for each in changed[start : start + PEOPLE_PER_TRANSACTION]:
                if each.subject not in newer:
                    # A student who has an account of their own is asked at their first launch.
                    with suppress(enrolling.EarlierPlaceError), transaction.atomic():
                        if user := accounts.listed_account_of(issuer, each):
                            enrolling.admit(roster, user, each, listed_at)
    for subject in known.keys() - {each.subject for each in participants}:
        if not known[subject].has_left:
            with transaction.atomic():
                enrolling.lock(course)
                for member in Member.objects.filter(pk=known[subject].pk, confirmed_at__lt=listed_at):
                    enrolling.let_go(member)


def _drop_shared_ids(participants: list[Participant]) -> None:
    uses = Counter(pair for each in participants for pair in each.ids.items())
    for each in participants:
        each.ids = {kind: value for kind, value in each.ids.items() if uses[kind, value] == 1}


def _differs(member: Member | None, participant: Participant) -> bool:
    if member is None or member.has_left:
        return True
    enrolment = member.enrolment
    entry = getattr(enrolment, "roster_entry", None)
    may_be_listed = participant.role == Role.STUDENT and participant.ids and (not entry or entry.awaits_proof)
    is_renamed = participant.name not in ("", enrolment.person.name)
    has_moved = enrolling.new_sections(member, participant) is not None
    return bool(enrolment.role != participant.role or is_renamed or has_moved or may_be_listed)
