"""The snippet's session: who is reading, and what they agreed to."""

from collections.abc import Mapping
from typing import Annotated

import msgspec
from django.core.cache import cache
from django.db import transaction
from django.utils.crypto import salted_hmac

from readsense_site.courses.consent import notice, record_choice
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Course, Enrolment, Purpose, Role
from readsense_site.people.models import Person
from readsense_site.tracking.origins import sending_site
from readsense_site.tracking.refusals import Refused, Reply
from readsense_site.tracking.tokens import host_token_holder, issue_token, token_holder

# Per course and address. A campus may be one address.
NEW_ANONYMOUS_READERS_PER_HOUR = 1_000


class SessionRequest(msgspec.Struct):
    course: Annotated[str, msgspec.Meta(max_length=100)]
    token: str | None = None
    host_token: str | None = None
    activity: bool | None = None
    gaze: bool | None = None


def identify(asked: SessionRequest, headers: Mapping[str, str]) -> tuple[Course, Enrolment | None]:
    course = Course.objects.filter(key=asked.course).first()
    if course is None:
        raise Refused("course", "No course has this key. Copy the script tag again from the set-up page.")
    sending_site(course, headers)
    if asked.host_token:
        return course, host_token_holder(course, asked.host_token)
    reader = token_holder(asked.token or "")
    return course, reader if reader and reader.course == course else None


@transaction.atomic
def apply_choices(
    course: Course, reader: Enrolment | None, asked: SessionRequest, address: str
) -> Enrolment | None:
    if reader is None and asked.activity:
        reader = new_anonymous_reader(course, address)
    if reader is None or reader.is_staff:
        return reader
    if asked.activity is not None:
        record_choice(reader, Purpose.ACTIVITY, asked.activity)
    if asked.gaze is False or (asked.gaze and course.uses_camera and reader.shares_activity):
        record_choice(reader, Purpose.GAZE, asked.gaze)
    return reader


def new_anonymous_reader(course: Course, address: str) -> Enrolment:
    if not course.allows_anonymous:
        raise Refused("token", "This course needs its readers to sign in.")
    counter = f"anonymous:{course.pk}:{address}"
    cache.add(counter, 0, timeout=3600)
    if cache.incr(counter) > NEW_ANONYMOUS_READERS_PER_HOUR:
        raise Refused("rate", "Too many new anonymous readers came from this address. Try again in an hour.")
    return enrol(course, Person.objects.create(), Role.ANONYMOUS)


def describe(course: Course, reader: Enrolment | None) -> Reply:
    is_named = not course.allows_anonymous or bool(reader and reader.role != Role.ANONYMOUS)
    return {
        "token": reader and issue_token(reader),
        "reader": reader
        and salted_hmac("readsense.label", str(reader.pk), algorithm="sha256").hexdigest()[:16],
        "role": reader and reader.role,
        "name": reader and str(reader),
        "activity": reader and not reader.is_shut_out and reader.shares_activity,
        "gaze": reader and reader.shares_gaze,
        "course": {"title": course.title, "anonymous": course.allows_anonymous, "gaze": course.uses_camera},
        "notice": notice(course.title, is_named),
    }
