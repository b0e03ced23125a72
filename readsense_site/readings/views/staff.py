from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from readsense_site.courses.access import staff_course
from readsense_site.courses.deleting import delete_page
from readsense_site.people.accounts import SignedInRequest
from readsense_site.readings import uploads
from readsense_site.readings.forms import MAX_FILE_BYTES, NewReadingForm, RevisionForm
from readsense_site.readings.models import Reading
from readsense_site.readings.versions import editable_text, history, latest_versions, revision
from readsense_site.web.limits import body_limit
from readsense_site.web.live import render_live

MAX_BODY_BYTES = MAX_FILE_BYTES + 2**20


def staff_reading(request: SignedInRequest, course_id: int, page_id: int) -> Reading:
    readings = Reading.objects.select_related("page__course").defer("html")
    return get_object_or_404(readings, page=page_id, page__course=staff_course(request.user, course_id))


@body_limit(MAX_BODY_BYTES)
def reading_list(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    form = NewReadingForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        uploads.submit(course, form.cleaned_data["file"], form.cleaned_data["title"])
        return redirect("readings:list", course.pk)
    waiting, versions = course.reading_uploads.all(), latest_versions(course)
    context = {"course": course, "form": form, "uploads": waiting, "versions": versions}
    return render_live(request, "readings/list.html", revision(waiting, versions), lambda: context)


@body_limit(MAX_BODY_BYTES)
def edit(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    reading = staff_reading(request, course_id, page_id)

    def revision_form() -> RevisionForm:
        latest = reading.versions.latest()
        return RevisionForm(
            request.POST or None, request.FILES or None, latest.file_name, editable_text(latest)
        )

    if request.method == "POST" and (form := revision_form()).is_valid():
        uploads.submit(reading.page.course, form.cleaned_data["file"], reading=reading)
        return redirect("readings:edit", course_id, page_id)

    def context() -> dict[str, Any]:
        return {
            "course": reading.page.course,
            "reading": reading,
            "form": revision_form(),
            "uploads": reading.uploads.all(),
            "history": history(reading),
        }

    return render_live(
        request, "readings/edit.html", revision(reading.uploads.all(), reading.versions.all()), context
    )


def original(request: SignedInRequest, course_id: int, page_id: int, number: int) -> FileResponse:
    version = get_object_or_404(staff_reading(request, course_id, page_id).versions, number=number)
    return FileResponse(
        default_storage.open(version.original),
        as_attachment=True,
        filename=version.file_name,
        content_type="application/octet-stream",
    )


@require_POST
def delete(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    reading = staff_reading(request, course_id, page_id)
    messages.success(request, f"{reading} is deleted.")
    delete_page(reading.page)
    return redirect("readings:list", course_id)


@require_POST
def dismiss(request: SignedInRequest, course_id: int, upload_id: int) -> HttpResponse:
    staff_course(request.user, course_id).reading_uploads.filter(pk=upload_id).delete()
    return redirect("readings:list", course_id)
