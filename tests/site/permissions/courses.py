from tests.site.permissions.roles import EVERYONE, SIGNED_IN, STAFF
from tests.world import COURSE_SITE

ALLOWED = {
    "health": EVERYONE,
    "plotly": EVERYONE,
    "schema": EVERYONE,
    "api_docs": EVERYONE,
    "people:sign_in_by_link": EVERYONE,
    "people:account": SIGNED_IN,
    "courses:join": EVERYONE,
    "courses:join_staff": EVERYONE,
    "courses:new": {"instructor", "other_instructor"},
    "courses:choose": {"student", "classmate"},
    "courses:setup": STAFF,
    "courses:settings": STAFF,
    "courses:remove_site": STAFF,
    "courses:replace_join_link": STAFF,
    "courses:replace_secret": STAFF,
    "courses:invite": STAFF,
    "courses:remove_member": STAFF,
    "courses:delete": STAFF,
    "courses:snapshot": STAFF,
    "courses:snapshot_document": STAFF,
    # These take tokens, not cookies; test_sessions.py and test_ingest.py try each role on them.
    "tracking:script": EVERYONE,
    "tracking:session": EVERYONE,
    "tracking:consent": EVERYONE,
    "tracking:batches": EVERYONE,
    "tracking:snapshot": EVERYONE,
    "tracking:sign_in": SIGNED_IN,
}
QUERIES = {"tracking:sign_in": f"?course={{key}}&origin={COURSE_SITE}"}


def arguments(world):
    page = world.course.pages.create(origin=COURSE_SITE, path="/")
    return {
        "course_id": world.course.pk,
        "key": world.course.key,
        "code": world.course.invitations.create(code=world.course.join_code).code,
        "site_id": world.site.pk,
        "member_id": world.enrolment.pk,
        "snapshot_id": page.snapshots.create(blocks=[], document="").pk,
    }
