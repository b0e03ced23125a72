from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from readsense_site.courses import snapshots
from readsense_site.courses.access import staff_course
from readsense_site.courses.models import Snapshot
from readsense_site.people.accounts import SignedInRequest


def staff_snapshot(request: SignedInRequest, course_id: int, snapshot_id: int) -> Snapshot:
    course = staff_course(request.user, course_id)
    return get_object_or_404(
        Snapshot.objects.select_related("page__course"), pk=snapshot_id, page__course=course
    )


def preview(request: SignedInRequest, course_id: int, snapshot_id: int) -> HttpResponse:
    snapshot = staff_snapshot(request, course_id, snapshot_id)
    page = snapshot.page
    if request.method != "POST" or page.is_hosted:
        return render(request, "courses/snapshot.html", {"course": page.course, "snapshot": snapshot})
    if "accept" not in request.POST:
        snapshots.discard(page) if snapshot.is_accepted else snapshot.delete()
        messages.success(request, "The snapshot is deleted.")
    elif not snapshot.is_accepted:
        snapshots.accept(snapshot)
    return redirect("dashboards:page", course_id, page.pk)


def document(request: SignedInRequest, course_id: int, snapshot_id: int) -> HttpResponse:
    return snapshots.sandboxed(staff_snapshot(request, course_id, snapshot_id))
