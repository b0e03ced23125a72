from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from readsense_site.courses import members
from readsense_site.courses.access import staff_course
from readsense_site.courses.forms import NewCourseForm, SiteForm
from readsense_site.courses.models import Course
from readsense_site.people.accounts import SignedInRequest
from readsense_site.people.models import new_code, new_secret
from readsense_site.web.live import render_live


def new_course(request: SignedInRequest) -> HttpResponse:
    if not request.user.is_instructor:
        raise PermissionDenied("Only instructors can create courses. Ask whoever runs this site.")
    form = NewCourseForm(request.POST or None)
    if form.is_valid():
        return back_to_setup(members.create_course(form.cleaned_data["title"], request.user.person))
    return render(request, "courses/new.html", {"form": form})


def setup(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    form = SiteForm(request.POST or None)
    if form.is_valid():
        course.sites.get_or_create(origin=form.cleaned_data["origin"])
        return back_to_setup(course, "sites")
    last_data = course.pages.values("origin").annotate(at=Max("visits__last_batch_at")).order_by()
    data_at = dict(last_data.values_list("origin", "at"))
    sites = [(site, data_at.get(site.origin)) for site in course.sites.all()]
    context = {
        "course": course,
        "form": form,
        "sites": sites,
        "tag": f'<script async src="{settings.SITE_URL}/tracker.js" data-course="{course.key}"></script>',
        "join_link": settings.SITE_URL + reverse("courses:join", args=[course.join_code]),
    }
    revision = "".join(f"{bool(site.tag_seen_at):d}{bool(at):d}" for site, at in sites) or "no sites"
    return render_live(request, "courses/setup.html", revision, lambda: context)


@require_POST
def remove_site(request: SignedInRequest, course_id: int, site_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    get_object_or_404(course.sites, pk=site_id).delete()
    return back_to_setup(course, "sites")


@require_POST
def replace_join_link(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    course.join_code = new_code()
    course.save(update_fields=["join_code"])
    messages.success(request, "The old link no longer works. Students who have joined stay in the course.")
    return back_to_setup(course)


@require_POST
def replace_secret(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    course.signing_secret = new_secret()
    course.save(update_fields=["signing_secret"])
    messages.success(request, "Tokens signed with the old secret are now refused.")
    return back_to_setup(course)


def back_to_setup(course: Course, part: str | None = None) -> HttpResponse:
    return redirect(reverse("courses:setup", args=[course.pk], fragment=part))
