from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from readsense_site.courses import topics as edits
from readsense_site.courses.access import staff_and_page, staff_course, staff_member
from readsense_site.courses.forms import RetagForm, TopicForm
from readsense_site.courses.pages import shown_pages, shown_topics
from readsense_site.dashboards.interest_figures import topic_space
from readsense_site.dashboards.panels import class_panel, class_revision
from readsense_site.people.accounts import SignedInRequest
from readsense_site.results.reports.course import TopicRow, topic_rows
from readsense_site.results.reports.page import class_report, page_summary
from readsense_site.web.exports import rows_as_csv
from readsense_site.web.live import render_live


def topics(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)

    def context() -> dict[str, Any]:
        rows = topic_rows(viewer)
        space = topic_space(rows, {row.id: row.class_focus_s for row in rows})
        return class_panel(viewer) | {"topics": rows, "space": space}

    return render_live(request, "dashboards/topics.html", class_revision(viewer.course), context)


def topic(request: SignedInRequest, course_id: int, topic_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    topic = get_object_or_404(shown_topics(course), pk=topic_id)
    form = TopicForm(request.POST or None, topic)
    if not form.is_valid():
        pages = shown_pages(course).filter(blocks__topic=topic).distinct()
        return render(
            request, "dashboards/topic.html", {"course": course, "topic": topic, "form": form, "pages": pages}
        )
    if into := form.cleaned_data["merge_into"]:
        edits.merge_topic(topic, into)
    else:
        edits.edit_topic(topic, form.cleaned_data["name"], form.cleaned_data["centre"])
    messages.success(request, "Saved. Students' interests are being recomputed.")
    return redirect("dashboards:topics", course_id)


def retag(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    viewer, page = staff_and_page(request.user, course_id, page_id)
    form = RetagForm(request.POST or None, page)
    if form.is_valid():
        name = form.cleaned_data["new_topic"]
        topic = (
            viewer.course.topics.create(name=name, plain_name=name) if name else form.cleaned_data["topic"]
        )
        edits.retag(page, form.cleaned_data["blocks"], topic)
        messages.success(request, "Moved. Students' interests are being recomputed.")
        return redirect("dashboards:retag", course_id, page_id)
    blocks = class_report(page_summary(page, viewer), viewer).blocks
    return render(
        request,
        "dashboards/retag.html",
        {"course": viewer.course, "page": page, "form": form, "blocks": blocks},
    )


def topics_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    return rows_as_csv("topics", TopicRow, topic_rows(staff_member(request.user, course_id)))
