from tests.site.permissions.roles import STAFF

ALLOWED = {"terms:copy": STAFF}


def arguments(world):
    return {"course_id": world.course.pk}
