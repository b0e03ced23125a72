"""The links to readings that an LMS holds, and what they open after it has copied a course."""

from django.db.models import Q
from pylti1p3.deep_link import DeepLink

from readsense_site.courses.models import Course, Enrolment, Page, Role
from readsense_site.lti import configuration, keys
from readsense_site.lti.messages import Claims, DeepLinkSettings
from readsense_site.lti.models import Link, Platform
from readsense_site.terms.copying import copy_reading

DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"


def signed_choice(platform: Platform, deployment_id: str, settings: DeepLinkSettings, page: Page) -> str:
    """The deep linking response. It has no line item, so the LMS makes no column for grades."""
    place = {"platform": platform, "course": page.course, "page": page}
    code = (Link.objects.filter(**place).first() or Link.objects.create(**place)).code
    keys.current_key()
    response = DeepLink(platform.to_registration(), deployment_id, {"data": settings.data})
    message = response.get_message_jwt([])
    message[f"{DEEP_LINKING_CLAIM}content_items"] = [
        {
            "type": "ltiResourceLink",
            "title": str(page),
            "url": configuration.address("lti:launch", reading=code),
            "custom": {"reading": code},
            "window": {"targetName": "_blank"},
        }
    ]
    return response.encode_jwt({name: value for name, value in message.items() if value is not None})


def original(platform: Platform, claims: Claims, course: Course | None) -> Page | None:
    """The reading that a link from another course stands for, if this course may have a copy.

    The code cannot be guessed, but students of the first course can see it. So where the LMS says which
    courses this one was copied from, that course must be among them, or share a member of staff with it.
    """
    links = Link.objects.filter(platform=platform, code=claims.link_code, page__isnull=False)
    staff = Enrolment.objects.filter(course=course, role=Role.STAFF).values("person")
    related = links.filter(
        Q(course__lms__lms_id__in=claims.copied_from or [])
        | Q(course__enrolments__role=Role.STAFF, course__enrolments__person__in=staff)
    )
    link = related.last() or (links.first() if claims.copied_from is None else None)
    return link.page if link else None


def reading_of(platform: Platform, claims: Claims, course: Course) -> Page | None:
    """Call it with the course locked. A reading that staff have deleted is not copied again."""
    if link := Link.objects.filter(code=claims.link_code, course=course).first():
        return link.page
    source = original(platform, claims, course)
    if source is None:
        return None
    # A course that was copied in ReadSense has the reading already, under the same path.
    page = course.pages.filter(origin="", path=source.path).first() or copy_reading(source, course)
    Link.objects.create(platform=platform, code=claims.link_code, course=course, page=page)
    return page
