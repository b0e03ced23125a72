"""What students are told, and what they choose."""

from django.conf import settings
from django.db import transaction

from readsense_site.courses import changes, removals
from readsense_site.courses.models import Consent, Enrolment, Purpose

NOTICE_VERSION = 2


def keeping_period() -> str:
    days = settings.KEEP_VISITS_DAYS
    count, unit = (days // 365, "year") if days % 365 == 0 else (days, "day")
    return f"one {unit}" if count == 1 else f"{count:,} {unit}s"


def notice(course_title: str, is_named: bool) -> list[str]:
    label = "under your name" if is_named else "under your name if you sign in, and otherwise under a number"
    return [
        "If you agree, ReadSense records how you move through this course's pages: pointer and touch "
        "movements, clicks, scrolling, and which parts are on screen. It never records what you type.",
        f"The staff of {course_title} can see, {label}, what you read and for how long, replays of your "
        "movements, and the topics that you spent time on. They may use it to estimate how well a text was "
        "understood. Other students see none of it.",
        "Saying no costs you nothing, and staff are not told that you did. You can stop at any time; your "
        "reading is then hidden from staff.",
        f"Each visit is deleted after {keeping_period()}. Under “Your data” you can download or erase it "
        "sooner, and see who has looked at it.",
    ]


def log_choice(enrolment: Enrolment, purpose: str, granted: bool, subject: str = "") -> None:
    Consent.objects.create(
        enrolment=enrolment, purpose=purpose, subject=subject, granted=granted, notice_version=NOTICE_VERSION
    )


@transaction.atomic
def record_choice(enrolment: Enrolment, purpose: Purpose, granted: bool) -> None:
    field = f"shares_{purpose}"
    setattr(enrolment, field, granted)
    stored = Enrolment.objects.filter(pk=enrolment.pk)
    is_withdrawal = not granted and stored.filter(**{field: True}).exists()
    if is_withdrawal:
        removals.hold_off_summaries(enrolment.course_id)
    if stored.exclude(**{field: granted}).update(**{field: granted}):
        log_choice(enrolment, purpose, granted)
        changes.students_changed([enrolment.pk])
        opened = set(enrolment.visits.values_list("page", flat=True))
        if is_withdrawal:
            removals.drop_summaries(enrolment.course_id, opened)
        else:
            changes.pages_changed(opened)
    if purpose == Purpose.ACTIVITY and not granted and enrolment.shares_gaze:
        record_choice(enrolment, Purpose.GAZE, False)
