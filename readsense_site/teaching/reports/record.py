"""All that the five answers hold about one student. They and staff get the same rows."""

from dataclasses import dataclass

from readsense_site.courses.access import may_see_results
from readsense_site.courses.models import Enrolment
from readsense_site.questions.models import Question, Understanding
from readsense_site.teaching.models import Outline
from readsense_site.teaching.reports.contacts import reasons
from readsense_site.teaching.reports.evidence import Student, stored_versions, visible_facts
from readsense_site.teaching.reports.mistakes import AnswerRow, answer_rows


@dataclass
class PageRecord:
    """`contact_reasons` is what staff are told on the list of whom to contact, or empty."""

    page_id: int
    page: str
    first_version: int | None
    rating: int | None
    rating_label: str
    contact_reasons: str
    answers: list[AnswerRow]


def page_records(student: Enrolment, viewer: Enrolment) -> list[PageRecord]:
    """Newest first."""
    questions = list(Question.objects.filter(answers__enrolment=student))
    versions = dict(Outline.objects.filter(page__outcomes__enrolment=student).values_list("page", "versions"))
    records = []
    for outcome in student.outcomes.select_related("page").order_by("-page_id"):
        facts = visible_facts(outcome.facts, may_see_results(viewer, student))
        for_staff = facts if student.shares_activity else facts.without_reading()
        told = reasons(for_staff, stored_versions(versions.get(outcome.page_id, [])))
        version = facts.reading.first.version if facts.reading and facts.reading.first else None
        if facts.rating or told or (version or 1) > 1:
            records.append(
                PageRecord(
                    outcome.page_id,
                    str(outcome.page),
                    version,
                    facts.rating,
                    Understanding(facts.rating).label if facts.rating else "",
                    told,
                    answer_rows([Student(student.pk, str(student), facts)], questions),
                )
            )
    return records
