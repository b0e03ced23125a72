from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from readsense_site.courses.access import own_enrolment
from readsense_site.people.accounts import SignedInRequest
from readsense_site.readings.models import Reading
from readsense_site.tracking.tokens import issue_token


def read(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    viewer = own_enrolment(request.user, course_id)
    reading = get_object_or_404(
        Reading.objects.select_related("page"), page=page_id, page__course=viewer.course
    )
    token = None if viewer.is_staff else issue_token(viewer)
    return render(
        request, "readings/read.html", {"course": viewer.course, "reading": reading, "token": token}
    )
