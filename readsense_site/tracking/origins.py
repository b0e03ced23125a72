"""Which sites may send data for a course."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from readsense_site.courses.models import Course
from readsense_site.tracking.refusals import Refused


def sending_site(course: Course, headers: Mapping[str, str]) -> str:
    """The request's origin if the course lists it, or "" if it is ReadSense itself."""
    origin = headers.get("origin", "")
    if origin in (settings.SITE_URL, f"{urlsplit(settings.SITE_URL).scheme}://{headers.get('host')}"):
        return ""
    site = course.sites.filter(origin=origin).first()
    if site is None:
        raise Refused("origin", f"{origin or 'A request with no origin'} is not among the course's sites.")
    if site.tag_seen_at is None:
        course.sites.filter(pk=site.pk).update(tag_seen_at=timezone.now())
    return origin
