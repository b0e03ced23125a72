from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analytics.formats.lms.gradebook import MAX_BYTES
from readsense_site.courses.access import staff_course, staff_member, viewer_and_student
from readsense_site.courses.groups import Group, viewed_group
from readsense_site.courses.models import Enrolment, Role
from readsense_site.people.accounts import SignedInRequest
from readsense_site.rosters import accounts, codes, reports
from readsense_site.rosters.models import Entry
from readsense_site.web.exports import csv_response, rows_as_csv
from readsense_site.web.listing import listing


def frame(viewer: Enrolment) -> dict[str, Any]:
    course = viewer.course
    return {
        "course": course,
        "sections": course.sections.all(),
        "viewed_section_id": viewer.viewed_section_id,
    }


def unlisted(group: Group) -> QuerySet[Enrolment]:
    return group.students.filter(role=Role.STUDENT, roster_entry=None).select_related("person__user")


def coded(viewer: Enrolment) -> QuerySet[Entry]:
    entries = codes.entries_with_codes().filter(enrolment__in=viewed_group(viewer).students)
    return entries.defer("scores").order_by("name", "pk")


def roster(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    entries = Entry.objects.filter(enrolment__in=viewed_group(viewer).students).defer("scores")
    entries = entries.select_related("enrolment__person__user").prefetch_related("enrolment__sections")
    context = {
        "listing": listing(request, list(entries), ["name"], per_page=50),
        "listed": len(entries),
        "coded": set(coded(viewer).values_list("pk", flat=True)),
        "unused_codes": coded(viewer).exclude(unused_code="").count(),
        "unlisted": unlisted(Group(viewer.course)).order_by("person__name"),
        "untouched": accounts.untouched_entries(viewer.course).defer("scores").order_by("name"),
        "items": viewer.course.score_items.all(),
        "max_bytes": MAX_BYTES,
    }
    return render(request, "rosters/roster.html", frame(viewer) | context)


def code_slips(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    context = {
        "entries": coded(viewer).exclude(unused_code=""),
        "url": settings.SITE_URL + reverse("rosters:code"),
    }
    return render(request, "rosters/codes.html", frame(viewer) | context)


def codes_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    url = settings.SITE_URL + reverse("rosters:code")
    rows = (
        [entry.name, entry.ids.get("sis"), entry.ids.get("login"), entry.address, entry.unused_code, url]
        for entry in coded(staff_member(request.user, course_id)).exclude(unused_code="")
    )
    return csv_response("codes", ["Name", "Student ID", "Username", "Email", "Code", "Sign in at"], rows)


@require_POST
def replace_code(request: SignedInRequest, course_id: int, entry_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    entry = get_object_or_404(codes.entries_with_codes(), enrolment__course=course, pk=entry_id)
    codes.replace_code(entry)
    messages.success(request, f"The new code of {entry} is {entry.unused_code}. The old one no longer works.")
    return redirect("rosters:roster", course_id)


@require_POST
@transaction.atomic
def pair(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    ids = {name: value for name in ("student", "entry") if (value := request.POST.get(name, "")).isdecimal()}
    student = unlisted(Group(course)).filter(pk=ids.get("student", 0)).first()
    entry = accounts.untouched_entries(course).filter(pk=ids.get("entry", 0)).first()
    if student and entry:
        accounts.move(entry, student)
        messages.success(request, f"{student} is now on the roster, as {entry}.")
    else:
        messages.error(request, "Choose a student who joined, and a roster entry that nobody has used.")
    return redirect("rosters:roster", course_id)


@require_POST
@transaction.atomic
def change_item(request: SignedInRequest, course_id: int, item_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    item = get_object_or_404(course.score_items, pk=item_id)
    if "delete" in request.POST:
        entries = list(Entry.objects.select_for_update(of=["self"]).filter(enrolment__course=course))
        for entry in entries:
            entry.scores.pop(str(item.pk), None)
        Entry.objects.bulk_update(entries, ["scores"], batch_size=200)
        item.delete()
    else:
        item.is_shown = "show" in request.POST
        item.save(update_fields=["is_shown"])
    return redirect(reverse("rosters:roster", args=[course_id]) + "#scores")


def scores_csv(request: SignedInRequest, course_id: int) -> HttpResponseBase:
    return csv_response("scores", *reports.score_table(viewed_group(staff_member(request.user, course_id))))


def student_scores_csv(request: SignedInRequest, course_id: int, student_id: int) -> HttpResponseBase:
    viewer, student = viewer_and_student(request.user, course_id, student_id)
    return rows_as_csv("scores", reports.ScoreRow, reports.student_scores(student, viewer))
