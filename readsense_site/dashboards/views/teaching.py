"""The five answers on a course's first screen, and the evidence behind each."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, HttpResponseBase

from readsense_site.courses.access import staff_and_page
from readsense_site.courses.models import Enrolment
from readsense_site.dashboards import figures
from readsense_site.dashboards.panels import class_panel, class_revision
from readsense_site.people.accounts import SignedInRequest
from readsense_site.teaching.reports import contacts, hardest, length, mistakes, turnout
from readsense_site.teaching.reports.evidence import Evidence, pages_by_relevance
from readsense_site.web.exports import csv_response, rows_as_csv, tidy
from readsense_site.web.listing import listing
from readsense_site.web.live import render_live

TURNOUT_COLUMNS = ("student", "progress", "reading_s", "rating")

WRONG_COLUMNS = ("student", "question", "paragraph", "choice")
WRONG_AT_ONCE = 25
Context = dict[str, Any]
View = Callable[[SignedInRequest, int, int], HttpResponseBase]


def five_answers(request: SignedInRequest, viewer: Enrolment) -> Context:
    """For teaching/five_answers.html."""
    pages = pages_by_relevance(viewer.course)
    if not pages:
        return {}
    page = next((page for page in pages if str(page.pk) == request.GET.get("reading")), pages[0])
    evidence = Evidence(page, viewer)
    found = mistakes.mistakes(evidence)
    return {
        "page": page,
        "readings": pages,
        "turnout": turnout.turnout(evidence),
        "hardest": hardest.hardest(evidence, found.questions),
        "mistakes": found,
        "contacts": contacts.contacts(evidence),
        "length": length.length(evidence),
    }


def evidence_page(context: Callable[[SignedInRequest, Evidence], Context]) -> View:
    """A live page whose template is named after the function."""

    def view(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
        viewer, page = staff_and_page(request.user, course_id, page_id)
        return render_live(
            request,
            f"teaching/{context.__name__}.html",
            class_revision(viewer.course),
            lambda: class_panel(viewer) | {"page": page} | context(request, Evidence(page, viewer)),
        )

    return view


def download(table: Callable[[Evidence], HttpResponseBase]) -> View:
    def view(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponseBase:
        viewer, page = staff_and_page(request.user, course_id, page_id)
        return table(Evidence(page, viewer))

    return view


@evidence_page
def who_read(request: SignedInRequest, evidence: Evidence) -> Context:
    report = turnout.turnout(evidence)
    return {"turnout": report, "listing": listing(request, report.rows, TURNOUT_COLUMNS)}


@evidence_page
def teach_again(_request: SignedInRequest, evidence: Evidence) -> Context:
    passages = hardest.hardest(evidence, mistakes.mistakes(evidence).questions)
    return {"hardest": passages, "text": hardest.marked_text(evidence, passages)}


@evidence_page
def wrong_answers(request: SignedInRequest, evidence: Evidence) -> Context:
    found = mistakes.mistakes(evidence)
    chosen = [each for each in found.questions if str(each.id) == request.GET.get("question")]
    rows = [row for question in chosen or found.questions for row in question.wrong_answers]
    return {
        "mistakes": found,
        "chosen": chosen,
        "listing": listing(request, rows, WRONG_COLUMNS, WRONG_AT_ONCE),
    }


@evidence_page
def whom_to_contact(request: SignedInRequest, evidence: Evidence) -> Context:
    rows = contacts.contacts(evidence)
    return {
        "contacts": rows,
        "turnout": turnout.turnout(evidence),
        "listing": listing(request, rows, ["student"]),
    }


@evidence_page
def how_long(_request: SignedInRequest, evidence: Evidence) -> Context:
    report = length.length(evidence)
    return {"length": report, "reach": figures.reach(report.reach)}


@download
def who_read_csv(evidence: Evidence) -> HttpResponseBase:
    return rows_as_csv("who-read", turnout.TurnoutRow, turnout.turnout(evidence).rows)


@download
def teach_again_csv(evidence: Evidence) -> HttpResponseBase:
    rows = (
        [
            each.number,
            each.text,
            tidy(each.wrong_share),
            tidy(each.slowness),
            "\n".join(question.text for question in each.missed_questions),
        ]
        for each in hardest.hardest(evidence, mistakes.mistakes(evidence).questions)
    )
    return csv_response(
        "teach-again", ["number", "text", "wrong_share", "slowness", "missed_questions"], rows
    )


@download
def wrong_answers_csv(evidence: Evidence) -> HttpResponseBase:
    return rows_as_csv(
        "answers", mistakes.AnswerRow, mistakes.answer_rows(evidence.students, evidence.questions)
    )


@download
def whom_to_contact_csv(evidence: Evidence) -> HttpResponseBase:
    return rows_as_csv("whom-to-contact", contacts.ContactRow, contacts.contacts(evidence))


@download
def how_long_csv(evidence: Evidence) -> HttpResponseBase:
    return rows_as_csv("versions", length.VersionRow, length.length(evidence).versions)
