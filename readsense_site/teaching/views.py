import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from readsense_site.courses.access import staff_course
from readsense_site.courses.pages import shown_topics
from readsense_site.people.accounts import SignedInRequest
from readsense_site.teaching.models import Level, TopicLevel
from readsense_site.teaching.reports.guidance import Guidance, guidance
from readsense_site.tracking import sessions
from readsense_site.tracking.refusals import Reply, parse
from readsense_site.tracking.views import endpoint


@endpoint
def page_guidance(request: HttpRequest) -> Reply:
    """For a course page's own scripts. They learn nothing of a reading that the student no longer shares."""
    _, reader = sessions.identify(parse(request.body, sessions.SessionRequest), request.headers)
    if reader is None or reader.is_staff:
        return msgspec.to_builtins(Guidance([], [], None))
    return msgspec.to_builtins(guidance(reader, reader, uses_reading=bool(reader.shares_activity)))


def levels(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    topics = shown_topics(course).filter(radius__isnull=False).select_related("heading", "staff_level")
    if request.method != "POST":
        return render(
            request, "teaching/levels.html", {"course": course, "topics": topics, "levels": Level.choices}
        )
    known = {str(level): level for level in Level.values}
    chosen = {topic.pk: known.get(request.POST.get(f"topic-{topic.pk}", "")) for topic in topics}
    with transaction.atomic():
        TopicLevel.objects.filter(topic__in=chosen).delete()
        TopicLevel.objects.bulk_create(
            TopicLevel(topic_id=pk, level=level) for pk, level in chosen.items() if level
        )
    messages.success(request, "The levels are saved.")
    return redirect("teaching:levels", course_id)
