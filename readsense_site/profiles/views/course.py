"""The side of a course's staff and students."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses.access import own_enrolment, staff_course, viewer_and_student
from readsense_site.lab import files
from readsense_site.people import invitations
from readsense_site.people.accounts import SignedInRequest
from readsense_site.profiles import sharing
from readsense_site.profiles.reports.eye_tracking import trials_of


def studies(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    if request.method == "POST":
        invitations.invite_or_cancel(request, course.admission_invitations)
        return redirect("profiles:studies", course.pk)
    context = {
        "course": course,
        "admissions": course.admissions.select_related("study"),
        "invitations": invitations.open_links(course.admission_invitations, "profiles:accept"),
    }
    return render(request, "profiles/studies.html", context)


@require_POST
def dismiss(request: SignedInRequest, course_id: int, admission_id: int) -> HttpResponse:
    admission = get_object_or_404(staff_course(request.user, course_id).admissions, pk=admission_id)
    admission.delete()
    messages.success(request, f"{admission.study} is removed, with its links to your students.")
    return redirect("profiles:studies", course_id)


@require_POST
def choose(request: SignedInRequest, course_id: int, link_id: int) -> HttpResponse:
    student = own_enrolment(request.user, course_id)
    link = get_object_or_404(sharing.answerable_links(student.pk), pk=link_id)
    sharing.choose(link, request.POST.get("share") == "yes")
    return redirect("dashboards:student", course_id, student.pk)


def picture(request: SignedInRequest, course_id: int, student_id: int, trial_id: int) -> HttpResponseBase:
    """The text under a shared scan path."""
    _, student = viewer_and_student(request.user, course_id, student_id)
    participants = sharing.shared_links([student.pk]).values_list("participant", flat=True)
    found = get_object_or_404(trials_of(participants), pk=trial_id).stimulus.picture
    if found is None:
        raise Http404
    return files.download(found.upload.file.open("rb"), "text", found.content_type)
