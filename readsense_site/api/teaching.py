"""The five answers about a page, and a student's own part in them."""

from readsense_site.api.endpoints import about_class, about_student
from readsense_site.courses.access import shown_page
from readsense_site.courses.models import Enrolment
from readsense_site.teaching.reports import contacts, guidance, hardest, length, mistakes, record, turnout
from readsense_site.teaching.reports.evidence import Evidence


def evidence(viewer: Enrolment, page_id: int) -> Evidence:
    return Evidence(shown_page(viewer, page_id), viewer)


@about_class(turnout.Turnout)
def who_read(viewer: Enrolment, page_id: int) -> turnout.Turnout:
    """Did they read it?"""
    return turnout.turnout(evidence(viewer, page_id))


@about_class(hardest.HardPassage, many=True)
def teach_again(viewer: Enrolment, page_id: int) -> list[hardest.HardPassage]:
    """What should I teach again?"""
    found = evidence(viewer, page_id)
    return hardest.hardest(found, mistakes.mistakes(found).questions)


@about_class(mistakes.Mistakes)
def wrong_answers(viewer: Enrolment, page_id: int) -> mistakes.Mistakes:
    """Skipped or misunderstood?"""
    return mistakes.mistakes(evidence(viewer, page_id))


@about_class(contacts.ContactRow, many=True)
def whom_to_contact(viewer: Enrolment, page_id: int) -> list[contacts.ContactRow]:
    """Whom should I contact?"""
    return contacts.contacts(evidence(viewer, page_id))


@about_class(length.Length)
def how_long(viewer: Enrolment, page_id: int) -> length.Length:
    """Was it too long, and did my edit help?"""
    return length.length(evidence(viewer, page_id))


@about_student(record.PageRecord, many=True)
def student_answers(reader: Enrolment, viewer: Enrolment) -> list[record.PageRecord]:
    """One student's ratings and answers"""
    return record.page_records(reader, viewer)


@about_student(guidance.Guidance)
def student_guidance(reader: Enrolment, viewer: Enrolment) -> guidance.Guidance:
    """What one student might reread, their personal track, and their attention centre"""
    return guidance.guidance(reader, viewer)
