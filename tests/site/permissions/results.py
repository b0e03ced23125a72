from tests.site.permissions.roles import MEMBERS, SIGNED_IN, STAFF
from tests.world import publish_reading, read, run_jobs

STAFF_AND_SELF = STAFF | {"student"}

ALLOWED = {
    "dashboards:home": SIGNED_IN,
    "dashboards:courses": SIGNED_IN,
    "dashboards:course": MEMBERS,
    "dashboards:choose_section": STAFF,
    "dashboards:pages_csv": STAFF,
    "dashboards:page": STAFF,
    "dashboards:delete_page": STAFF,
    "dashboards:rename_page": STAFF,
    "dashboards:retag": STAFF,
    "dashboards:blocks_csv": STAFF,
    "dashboards:readers_csv": STAFF,
    "dashboards:students": STAFF,
    "dashboards:students_csv": STAFF,
    "dashboards:interests": STAFF,
    "dashboards:interests_csv": STAFF,
    "dashboards:topics": STAFF,
    "dashboards:topics_csv": STAFF,
    "dashboards:topic": STAFF,
    "dashboards:student": STAFF_AND_SELF,
    "dashboards:student_pages_csv": STAFF_AND_SELF,
    "dashboards:visits_csv": STAFF_AND_SELF,
    "dashboards:matrix_csv": STAFF_AND_SELF,
    "dashboards:reading": STAFF_AND_SELF,
    "dashboards:reading_blocks_csv": STAFF_AND_SELF,
    "dashboards:visit": STAFF_AND_SELF,
    "dashboards:timeline_csv": STAFF_AND_SELF,
    "dashboards:fixations_csv": STAFF_AND_SELF,
    "api:courses": SIGNED_IN,
    "api:course": STAFF,
    "api:pages": STAFF,
    "api:page": STAFF,
    "api:readers": STAFF,
    "api:students": STAFF,
    "api:topics": STAFF,
    "api:interests": STAFF,
    "api:student": STAFF_AND_SELF,
    "api:matrix": STAFF_AND_SELF,
    "api:reading": STAFF_AND_SELF,
    "api:visits": STAFF_AND_SELF,
    "api:timeline": STAFF_AND_SELF,
    "api:fixations": STAFF_AND_SELF,
}


def arguments(world):
    page = publish_reading(world.course)
    visit = read(world.enrolment, page)
    run_jobs()
    return {
        "course_id": world.course.pk,
        "page_id": page.pk,
        "student_id": world.enrolment.pk,
        "visit_id": visit.pk,
        "topic_id": world.course.topics.first().pk,
    }
