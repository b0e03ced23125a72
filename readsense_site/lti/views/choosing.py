"""Deep linking: picking or uploading a reading inside the LMS."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from readsense_site.lti import links
from readsense_site.lti.fetching import origin_of
from readsense_site.lti.launches import Arrival
from readsense_site.lti.views.framing import framed_by, lms_facing
from readsense_site.readings import uploads
from readsense_site.readings.forms import NewReadingForm
from readsense_site.readings.versions import latest_versions, revision
from readsense_site.readings.views.staff import MAX_BODY_BYTES
from readsense_site.web.limits import body_limit
from readsense_site.web.live import render_live


@body_limit(MAX_BODY_BYTES)
@lms_facing
def choose(request: HttpRequest, code: str) -> HttpResponse:
    arrival = Arrival(code)
    claims, course, origins = arrival.claims, arrival.course_to_choose_in(), arrival.platform.origins
    waiting, versions = course.reading_uploads.all(), latest_versions(course)
    if "reading" in request.POST and claims.deep_linking:
        page = {str(each.reading_id): each.reading.page for each in versions}.get(request.POST["reading"])
        if page is None:
            return redirect(request.path)
        reply = links.signed_choice(arrival.platform, claims.deployment_id, claims.deep_linking, page)
        arrival.launch.claim()
        url = claims.deep_linking.deep_link_return_url
        response = render(request, "lti/chosen.html", {"page": page, "url": url, "reply": reply})
        return framed_by(origins, response, posts_to=[origin_of(url), *origins])
    if "dismiss" in request.POST:
        waiting.exclude(error="").delete()
        return redirect(request.path)
    form = NewReadingForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        uploads.submit(course, form.cleaned_data["file"], form.cleaned_data["title"])
        return redirect(request.path)
    context = {"course": course, "form": form, "uploads": waiting, "versions": versions}
    response = render_live(request, "lti/choose.html", revision(waiting, versions), lambda: context)
    return framed_by(origins, response)
