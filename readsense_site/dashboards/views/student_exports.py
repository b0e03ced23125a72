"""One student's tables as CSV files."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from readsense_site.courses.access import viewer_and_student
from readsense_site.people.accounts import SignedInRequest
from readsense_site.results.reports import gaze as gaze_reports
from readsense_site.results.reports import page as page_reports
from readsense_site.results.reports import student as reports
from readsense_site.results.reports import visit as visit_reports
from readsense_site.teaching.reports.mistakes import AnswerRow
from readsense_site.teaching.reports.record import page_records
from readsense_site.web.exports import rows_as_csv


def answers_csv(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    rows = (row for record in page_records(student, viewer) for row in record.answers)
    return rows_as_csv("answers", AnswerRow, rows)


def pages_csv(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    return rows_as_csv(
        "pages", page_reports.ReadingRow, page_reports.reading_rows(reports.visible_pages(student, viewer))
    )


def visits_csv(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    rows = visit_reports.visit_rows(visit_reports.visible_results(student, viewer), viewer)
    return rows_as_csv("visits", visit_reports.VisitRow, rows)


def matrix_csv(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    return rows_as_csv("interest-matrix", reports.MatrixRow, reports.matrix_rows(student, viewer))


def blocks_csv(request: SignedInRequest, course_id: int, student_id: int, page_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    summary = get_object_or_404(reports.visible_pages(student, viewer), page=page_id)
    return rows_as_csv("passages", page_reports.BlockRow, page_reports.reading_report(summary, viewer).blocks)


def timeline_csv(
    request: SignedInRequest, course_id: int, student_id: int, visit_id: int
) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    result = get_object_or_404(visit_reports.visible_results(student, viewer), pk=visit_id)
    return rows_as_csv("timeline", visit_reports.Stretch, visit_reports.timeline(result))


def fixations_csv(
    request: SignedInRequest, course_id: int, student_id: int, visit_id: int
) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    result = get_object_or_404(visit_reports.visible_results(student, viewer), pk=visit_id)
    return rows_as_csv("fixations", gaze_reports.FixationRow, gaze_reports.fixation_rows(result, viewer))
