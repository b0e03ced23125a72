from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses.access import own_enrolment, staff_member
from readsense_site.courses.groups import viewed_group
from readsense_site.courses.models import Role
from readsense_site.dashboards import figures, interest_figures
from readsense_site.dashboards.panels import class_panel, class_revision
from readsense_site.dashboards.views.teaching import five_answers
from readsense_site.people.accounts import SignedInRequest
from readsense_site.profiles.reports import revisions
from readsense_site.profiles.reports.rows import SORTABLE, ProfileRow, columns_panel, profile_rows
from readsense_site.results.reports import course as reports
from readsense_site.web.exports import csv_response, rows_as_csv, tidy
from readsense_site.web.listing import listing
from readsense_site.web.live import render_live

STUDENT_COLUMNS = ("name", "pages", "reading_s", "progress", "last_read_at", "main_interest")
MAX_TOPIC_COLUMNS = 40


def home(request: SignedInRequest) -> HttpResponse:
    user = request.user
    only_researches = user.is_researcher and not user.is_instructor and not user.person.enrolments.exists()
    return redirect("/studies/" if only_researches else "dashboards:courses")


def courses(request: SignedInRequest) -> HttpResponse:
    enrolments = request.user.person.enrolments.select_related("course").order_by("course__title")
    students = Count("course__enrolments", filter=~Q(course__enrolments__role=Role.STAFF))
    return render(request, "dashboards/courses.html", {"enrolments": enrolments.annotate(students=students)})


def overview(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = own_enrolment(request.user, course_id)
    course, group = viewer.course, viewed_group(viewer)
    if not viewer.is_staff:
        return redirect("dashboards:student", course.pk, viewer.pk)

    def context() -> dict[str, Any]:
        summary = reports.course_summary(group)
        return class_panel(viewer) | {
            **five_answers(request, viewer),
            "summary": summary,
            "pages": reports.page_rows(group),
            "days": figures.readers_by_day(summary.days),
            "latest": reports.latest_readers(group),
        }

    return render_live(request, "dashboards/course.html", class_revision(course), context)


def students(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    course, group = viewer.course, viewed_group(viewer)

    def context() -> dict[str, Any]:
        rows = profile_rows(group)
        return class_panel(viewer) | {
            **columns_panel(rows),
            "students": len(rows),
            "readers": sum(row.pages is not None for row in rows),
            "listing": listing(request, rows, STUDENT_COLUMNS + SORTABLE, 50),
        }

    revision = f"{class_revision(course)} {revisions.class_revision(group)}"
    return render_live(request, "dashboards/students.html", revision, context)


def interests(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    course, group = viewer.course, viewed_group(viewer)
    per_word = request.GET.get("measure") == "per-word"

    def context() -> dict[str, Any]:
        readers = listing(
            request, [row for row in reports.student_rows(group) if row.pages], STUDENT_COLUMNS, 60
        )
        topics = sorted(reports.topic_rows(viewer), key=lambda topic: -topic.class_focus_s)
        columns = sorted(topics[:MAX_TOPIC_COLUMNS], key=lambda topic: topic.id)
        matrix = reports.class_interests(group, list(readers.page), columns)
        return class_panel(viewer) | {
            "listing": readers,
            "per_word": per_word,
            "leading": [topic for topic in topics[:3] if topic.class_focus_s],
            "topics_left_out": len(topics) - len(columns),
            "matrix": interest_figures.students_by_topics(matrix, per_word),
            "matrix_width_px": 320 + 22 * len(columns),
        }

    return render_live(request, "dashboards/interests.html", class_revision(course), context)


def pages_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    return rows_as_csv(
        "pages", reports.PageRow, reports.page_rows(viewed_group(staff_member(request.user, course_id)))
    )


def students_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    return rows_as_csv(
        "students", ProfileRow, profile_rows(viewed_group(staff_member(request.user, course_id)))
    )


def interests_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    viewer = staff_member(request.user, course_id)
    group = viewed_group(viewer)
    matrix = reports.class_interests(group, reports.student_rows(group), reports.topic_rows(viewer))
    measure = "focus_s_per_word" if request.GET.get("measure") == "per-word" else "focus_s"
    header = ["student_id", "student", *(topic.name for topic in matrix.topics)]
    rows = ([row.id, row.name, *map(tidy, getattr(row, measure))] for row in matrix.students)
    return csv_response("interests", header, rows)


@require_POST
def choose_section(request: SignedInRequest, course_id: int) -> HttpResponse:
    """The choice holds on every class view and export until it is changed."""
    viewer = staff_member(request.user, course_id)
    viewer.viewed_section = viewer.course.sections.filter(name=request.POST.get("section", "")).first()
    viewer.save(update_fields=["viewed_section"])
    back = request.POST.get("next", "")
    return redirect(back if back.startswith(f"/courses/{course_id}/") else f"/courses/{course_id}/")
