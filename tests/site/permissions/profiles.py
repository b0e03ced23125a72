from readsense_site.lab.models import Trial
from tests.lab_world import add, add_mapped, new_study, png
from tests.profile_world import link
from tests.site.permissions.roles import SIGNED_IN, STAFF

ALLOWED = {
    "profiles:accept": SIGNED_IN,
    **{f"profiles:{name}": {"researcher"} for name in ("courses", "links", "unlink")},
    "profiles:studies": STAFF,
    "profiles:dismiss": STAFF,
    "profiles:choose": {"student"},
    "profiles:picture": STAFF | {"student"},
    "api:student_profile": STAFF | {"student"},
}


def arguments(world):
    study = new_study(world)
    add_mapped(study, "p1")
    add(study, {"story.png": png()})
    made = link(study.participants.get(), world.enrolment, is_shared=True)
    return {
        "code": world.course.admission_invitations.create().code,
        "course_id": world.course.pk,
        "study_id": study.pk,
        "admission_id": made.admission_id,
        "link_id": made.pk,
        "student_id": world.enrolment.pk,
        "trial_id": Trial.objects.get().pk,
    }
