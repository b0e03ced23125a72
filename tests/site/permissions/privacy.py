from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.people.models import Person
from readsense_site.privacy.models import Claim
from readsense_site.privacy.subjects import reader_key
from tests.lab_world import new_study
from tests.profile_world import admit
from tests.site.permissions.roles import ADMINISTRATORS, EVERYONE, SIGNED_IN

ALLOWED = {
    "privacy:own": SIGNED_IN,
    "privacy:erased": EVERYONE,
    "privacy:reader": EVERYONE,  # who has the key
    "privacy:reader_link": EVERYONE,
    "privacy:dismiss_notice": {"researcher"},
    "privacy:claim": {"student"},
    "privacy:answer_claim": {"researcher"},
    "privacy:person": ADMINISTRATORS,
}


def arguments(world):
    study = new_study(world)
    made = admit(world.course, study).links.create(
        participant=study.participants.create(code="p2"), enrolment=world.enrolment
    )
    return {
        "link_id": made.pk,
        "claim_id": Claim.objects.create(link=made).pk,
        "key": reader_key(enrol(world.course, Person.objects.create(), Role.ANONYMOUS)),
        "study_id": study.pk,
        "notice_id": study.erasure_notices.create(code="p1", is_erased=True).pk,
        "person_id": world.student.person_id,
    }
