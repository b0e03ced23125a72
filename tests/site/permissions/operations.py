from tests.site.permissions.roles import ADMINISTRATORS

NAMES = ("status", "retry_all", "retry", "try_mail", "people", "invite", "person")
ALLOWED = {f"operations:{name}": ADMINISTRATORS for name in NAMES}


def arguments(world):
    return {"person_id": world.student.person_id, "job_id": 1}
