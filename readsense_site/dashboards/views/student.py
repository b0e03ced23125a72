"""One student's pages. The student sees the same ones as staff do."""

from collections.abc import Callable
from typing import Any

from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from readsense_site.courses import changes
from readsense_site.courses.access import may_see_results, viewer_and_student
from readsense_site.courses.consent import notice
from readsense_site.courses.models import Enrolment
from readsense_site.dashboards import figures, interest_figures
from readsense_site.dashboards.panels import behaviour_panel, heat_panel
from readsense_site.jobs import outbox
from readsense_site.people.accounts import SignedInRequest
from readsense_site.profiles.reports import revisions
from readsense_site.profiles.reports.student import profile_panel
from readsense_site.readings.models import Reading
from readsense_site.results.models import StudentSummary
from readsense_site.results.reports import page as page_reports
from readsense_site.results.reports import student as reports
from readsense_site.results.reports import visit as visit_reports
from readsense_site.results.reports.course import topic_rows
from readsense_site.teaching.reports.guidance import guidance
from readsense_site.teaching.reports.record import page_records
from readsense_site.web.live import render_live

SHOWN_VISITS = 12

Context = dict[str, Any]


def who(viewer: Enrolment, student: Enrolment) -> Context:
    return {"course": viewer.course, "student": student, "is_own": viewer == student}


def outcomes_revision(student: Enrolment) -> object:
    """It must not show that someone who has withdrawn was ever recorded."""
    shown = student.outcomes.all()
    if not student.shares_activity:
        shown = shown.filter(page__ratings__enrolment=student)
    return shown.aggregate(newest=Max("pk"))["newest"]


def render_watched(
    request: SignedInRequest,
    template: str,
    viewer: Enrolment,
    student: Enrolment,
    context: Callable[[], Context],
    also_follows: str = "",
) -> HttpResponse:
    """A live page about one student, whose analysis goes first while it is open."""
    outbox.hurry(changes.UPDATE_STUDENT, student.pk)
    updates = StudentSummary.objects.filter(enrolment=student, pages__gt=0).values_list(
        "updated_at", flat=True
    )
    revision = (updates.first() if may_see_results(viewer, student) else None, outcomes_revision(student))
    return render_live(request, template, (*revision, also_follows), lambda: who(viewer, student) | context())


def student(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponse:
    viewer, student = viewer_and_student(request.user, course_id, student_id)

    def context() -> Context:
        report = reports.student_report(student, viewer)
        results = visit_reports.visible_results(student, viewer)
        shown: Context = {
            "records": page_records(student, viewer),
            "guidance": guidance(student, viewer),
            **profile_panel(student, viewer, request.GET.get("trial", "")),
            "report": report,
            "readings": Reading.objects.filter(page__course=viewer.course)
            .select_related("page")
            .defer("html"),
            "notice": notice(viewer.course.title, is_named=True),
        }
        if latest := results.defer("tally").first():
            focus_s = {interest.topic_id: interest.focus_s for interest in report.interests}
            topics = sorted(topic_rows(viewer), key=lambda topic: -focus_s.get(topic.id, 0))
            shown |= {
                "visits": visit_reports.visit_rows(results[:SHOWN_VISITS], viewer),
                "timeline": figures.timeline(visit_reports.timeline(latest)),
                "space": interest_figures.topic_space(topics, focus_s, report.areas),
                **behaviour_panel(report.behaviour),
            }
        return shown

    profile = revisions.student_revision(student, viewer)
    return render_watched(request, "dashboards/student.html", viewer, student, context, profile)


def reading(request: SignedInRequest, course_id: int, student_id: int, page_id: int) -> HttpResponse:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    summaries = reports.visible_pages(student, viewer)
    get_object_or_404(summaries.defer("tally", "layout"), page=page_id)

    def context() -> Context:
        # Read after the revision, or a result that lands in between would never be shown.
        summary = summaries.get(page=page_id)
        report = page_reports.reading_report(summary, viewer)
        results = visit_reports.visible_results(student, viewer).filter(visit__page=page_id)
        return {
            "summary": summary,
            "report": report,
            "visits": visit_reports.visit_rows(results, viewer),
            **heat_panel(request, summary.page, report, viewer),
            **behaviour_panel(report.behaviour),
        }

    return render_watched(request, "dashboards/reading.html", viewer, student, context)


def visit(request: SignedInRequest, course_id: int, student_id: int, visit_id: int) -> HttpResponse:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    result = get_object_or_404(visit_reports.visible_results(student, viewer), pk=visit_id)
    context = {
        "visit": visit_reports.visit_row(result, viewer),
        "timeline": figures.timeline(visit_reports.timeline(result)),
        "replay": visit_reports.replay(result, viewer),
    }
    return render(request, "dashboards/visit.html", who(viewer, student) | context)
