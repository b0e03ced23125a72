"""Whom should I contact? A reason is something that a student did. A lack of data is never one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from analytics.pointer.tracks import was_read
from readsense_site.questions.models import Understanding
from readsense_site.teaching.outcomes import Facts
from readsense_site.teaching.reports.evidence import Evidence
from readsense_site.teaching.reports.mistakes import has_passed, is_sure
from readsense_site.teaching.versions import Version
from readsense_site.web.templatetags.ui import duration

STOPPED_BEFORE = 0.5
# Until they have rated it, someone who was reading this recently may not be done.
STILL_READING = timedelta(minutes=30)


@dataclass
class ContactRow:
    student_id: int
    student: str
    reasons: str


def contacts(evidence: Evidence) -> list[ContactRow]:
    """By name, since any other order would be a ranking."""
    return [
        ContactRow(student.id, student.name, found)
        for student in evidence.students
        if (found := reasons(student.facts, evidence.versions))
    ]


def reasons(facts: Facts, versions: Sequence[Version]) -> str:
    """In sentences, or empty."""
    found = []
    if facts.rating and facts.rating <= Understanding.ALMOST_NOTHING:
        found.append(f"Said “{Understanding(facts.rating).label}”.")
    if 2 * facts.wrong > len(facts.answers):
        missed = f"{facts.wrong} of {len(facts.answers)} wrong."
        found.append(f"Felt sure, but got {missed}" if is_sure(facts) else f"Got {missed}")
    # How someone reads is their own business if their answers show that it works.
    if (found or not has_passed(facts)) and (how := reading_reason(facts, versions)):
        found.append(how)
    return " ".join(found)


def reading_reason(facts: Facts, versions: Sequence[Version]) -> str:
    reading = facts.reading
    if not reading or not reading.is_whole or not versions:
        return ""
    if not facts.rating and timezone.now() - reading.last_read_at < STILL_READING:
        return ""
    if reading.progress < STOPPED_BEFORE:
        return f"Stopped {reading.progress:.0%} of the way through."
    read = next(
        (each for each in versions if reading.first and each.number == reading.first.version), versions[-1]
    )
    if read.expected_s and not was_read(reading.reading_s, reading.progress * read.words):
        return f"Spent {duration(reading.reading_s)} on a reading of {duration(read.expected_s)}."
    return ""
