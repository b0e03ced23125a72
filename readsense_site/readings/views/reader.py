from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from analytics.visit import BlockKind
from readsense_site.courses.access import own_enrolment
from readsense_site.courses.blocks import DEEPEST_TOPIC_LEVEL
from readsense_site.courses.models import Page
from readsense_site.people.accounts import SignedInRequest
from readsense_site.readings.models import Reading, Version
from readsense_site.tracking.tokens import issue_token


@login_not_required
def enter(request: HttpRequest, page_id: int, code: str) -> HttpResponse:
    """The link that staff post. Once the join link is replaced, it still works for those who have joined."""
    course = get_object_or_404(Page, pk=page_id, reading__isnull=False).course
    reader = reverse("readings:read", args=[course.pk, page_id])
    if request.user.is_authenticated and course.enrolments.filter(person=request.user.person).exists():
        return redirect(reader)
    if constant_time_compare(code, course.join_code):
        return redirect(reverse("courses:join", args=[code], query={"next": reader}))
    if request.user.is_authenticated:
        raise Http404
    return redirect_to_login(request.path)


def read(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    viewer = own_enrolment(request.user, course_id)
    reading = get_object_or_404(Reading.objects.select_related("page"), page=page_id, page__course=course_id)
    version = reading.versions.latest()
    headings = reading.page.blocks.filter(kind=BlockKind.HEADING, level__lte=DEEPEST_TOPIC_LEVEL).in_bulk()
    first = headings.get(version.block_ids[0])
    context = {
        "course": viewer.course,
        "reading": reading,
        "version": version,
        "contents": [headings[pk] for pk in version.block_ids if pk in headings],
        "has_own_title": first and first.level == 1,
        "token": None if viewer.is_staff else issue_token(viewer),
    }
    return render(request, "readings/read.html", context)


def picture(request: SignedInRequest, folder: str, name: str) -> HttpResponse:
    courses = request.user.person.enrolments.values("course")
    version = Version.objects.filter(folder=folder, reading__page__course__in=courses).only("folder").first()
    if not version or not default_storage.exists(stored := f"{version.directory}/{name}.webp"):
        raise Http404
    with default_storage.open(stored) as file:
        content = file.read()
    return HttpResponse(
        content,
        content_type="image/webp",
        headers={"Cache-Control": "private, max-age=86400, immutable"},
    )
