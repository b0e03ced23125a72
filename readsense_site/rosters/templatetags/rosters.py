from itertools import groupby
from operator import attrgetter
from typing import Any

from django import template
from django.utils.html import format_html_join

from readsense_site.courses.models import Course, Enrolment
from readsense_site.rosters import reports
from readsense_site.rosters.models import Entry

register = template.Library()


@register.filter
def listed_ids(ids: dict[str, str]) -> str:
    return format_html_join(" · ", "<bdi>{}</bdi>", ([value[:60]] for value in ids.values()))


@register.inclusion_tag("rosters/scores.html", takes_context=True)
def scores_panel(context: template.RequestContext, student: Enrolment) -> dict[str, Any]:
    """For a page that the viewer is already known to be allowed on."""
    request = context.request
    viewer = Enrolment.objects.get(course=student.course_id, person__user=request.user.pk)
    entry = reports.visible_entry(student, viewer)
    quizzes = [
        (quiz, [list(attempts) for _, attempts in groupby(rows, attrgetter("item_id"))])
        for quiz, rows in groupby(reports.student_scores(student, viewer), attrgetter("quiz"))
    ]
    return {
        "request": request,
        "student": student,
        "is_own": viewer == student,
        "entry": entry,
        "quizzes": quizzes,
        "is_unlisted": not entry and Entry.objects.filter(enrolment__course=student.course_id).exists(),
    }


@register.inclusion_tag("rosters/on_the_list.html", takes_context=True)
def roster_ways_in(context: template.RequestContext, course: Course) -> dict[str, Any]:
    has_roster = Entry.objects.filter(enrolment__course=course).exists()
    return {"has_roster": has_roster, "next": context.request.get_full_path()}
