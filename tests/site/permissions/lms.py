from django.utils import timezone

from readsense_site.lti.models import Member, Platform
from tests.site.permissions.roles import ADMINISTRATORS, EVERYONE, SIGNED_IN, STAFF

ALLOWED = {
    "lti:keys": EVERYONE,
    "lti:canvas_json": EVERYONE,
    "lti:connection_code": SIGNED_IN,
    "lti:course": STAFF,
    "lti:remove_leaver": STAFF,
    "lti:disconnect": STAFF,
    "lti:platforms": ADMINISTRATORS,
    "lti:add_platform": ADMINISTRATORS,
    "lti:platform": ADMINISTRATORS,
    "lti:change_platform": ADMINISTRATORS,
    "lti:rotate_key": ADMINISTRATORS,
    # No account opens these. tests/site/lms/ tries right and wrong launches and links.
    "lti:login": set(),
    "lti:launch": set(),
    "lti:arrive": set(),
    "lti:choose": set(),
    "lti:register": set(),
}


def arguments(world):
    Member.objects.create(enrolment=world.enrolment, confirmed_at=timezone.now(), has_left=True)
    return {
        "course_id": world.course.pk,
        "student_id": world.enrolment.pk,
        "platform_id": Platform.objects.create(name="Moodle").pk,
        "code": "unknown",
    }
