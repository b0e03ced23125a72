from readsense_site.rosters.models import Entry
from tests.site.permissions.roles import EVERYONE, STAFF

ALLOWED = {
    "rosters:roster": STAFF,
    "rosters:upload": STAFF,
    "rosters:pair": STAFF,
    "rosters:codes": STAFF,
    "rosters:codes_csv": STAFF,
    "rosters:replace_code": STAFF,
    "rosters:scores_csv": STAFF,
    "rosters:change_item": STAFF,
    "rosters:student_scores_csv": STAFF | {"student"},
    "api:class_scores": STAFF,
    "api:student_scores": STAFF | {"student"},
    # These take a code or a link; test_roster_sign_in.py tries right and wrong ones.
    "rosters:code": EVERYONE,
    "rosters:ask_for_link": EVERYONE,
    "rosters:open_link": EVERYONE,
    "rosters:finish": EVERYONE,
}


def arguments(world):
    return {
        "course_id": world.course.pk,
        "student_id": world.enrolment.pk,
        "entry_id": Entry.objects.create(enrolment=world.enrolment, name="Student", awaits_proof=True).pk,
        "item_id": world.course.score_items.create(key="essay", title="Essay").pk,
        "code": "unknown",
    }
