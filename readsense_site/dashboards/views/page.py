from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from readsense_site.courses.access import staff_and_page
from readsense_site.courses.deleting import delete_page
from readsense_site.courses.forms import PageForm
from readsense_site.dashboards import figures
from readsense_site.dashboards.panels import behaviour_panel, class_panel, class_revision, heat_panel
from readsense_site.people.accounts import SignedInRequest
from readsense_site.results.reports import page as reports
from readsense_site.web.exports import rows_as_csv
from readsense_site.web.listing import listing
from readsense_site.web.live import render_live

READER_COLUMNS = ("student", "visits", "reading_s", "progress", "last_read_at")


def page(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    viewer, page = staff_and_page(request.user, course_id, page_id)

    def context() -> dict[str, Any]:
        summary = reports.page_summary(page, viewer)
        report = reports.class_report(summary, viewer)
        return {
            "summary": summary,
            "report": report,
            "reach": figures.reach({1: summary.reach}),
            "listing": listing(request, reports.reader_rows(page, viewer), READER_COLUMNS, 15),
            **class_panel(viewer),
            **heat_panel(request, page, report, viewer),
            **behaviour_panel(report.behaviour),
        }

    return render_live(request, "dashboards/page.html", class_revision(viewer.course), context)


@require_POST
def rename(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    form = PageForm(request.POST, instance=staff_and_page(request.user, course_id, page_id)[1])
    if form.is_valid():
        form.save()
    return redirect("dashboards:page", course_id, page_id)


@require_POST
def delete(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    _, page = staff_and_page(request.user, course_id, page_id)
    messages.success(request, f"All that was recorded on {page} is deleted.")
    delete_page(page)
    return redirect("dashboards:course", course_id)


def blocks_csv(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponseBase:
    viewer, page = staff_and_page(request.user, course_id, page_id)
    return rows_as_csv(
        "passages", reports.BlockRow, reports.class_report(reports.page_summary(page, viewer), viewer).blocks
    )


def readers_csv(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponseBase:
    viewer, page = staff_and_page(request.user, course_id, page_id)
    return rows_as_csv("readers", reports.ReadingRow, reports.reader_rows(page, viewer))
