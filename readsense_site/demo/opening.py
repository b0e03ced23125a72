"""Making the demo. Its accounts have no password, and are active only while the site runs with `--demo`."""

from django.db import transaction
from django.db.models import QuerySet

from readsense_site.demo.course import create_demo_course
from readsense_site.demo.predictions import ask_for_demo_models
from readsense_site.demo.profiles import link_when_imported
from readsense_site.demo.roster import add_roster
from readsense_site.jobs.models import Job
from readsense_site.lab.demo import create_demo_study
from readsense_site.nirs import demo as nirs_demo
from readsense_site.people.models import User

DOMAIN = "demo.invalid"
ROLES = ("instructor", "student", "researcher", "administrator")


def demo_users() -> QuerySet[User]:
    return User.objects.filter(email__in=[f"{role}@{DOMAIN}" for role in ROLES]).order_by("pk")


def role_of(user: User) -> str:
    return user.shown_address.partition("@")[0]


@transaction.atomic
def create_demo() -> None:
    """An interrupted attempt leaves nothing behind. Workers then analyse what this has stored."""
    instructor, student, researcher, _ = map(_create_user, ROLES)
    course = create_demo_course(instructor.person, student.person)
    add_roster(course, student)
    link_when_imported(course, create_demo_study(researcher), nirs_demo.create_demo_study(researcher))
    ask_for_demo_models()


def _create_user(role: str) -> User:
    rights = {} if role == "student" else {f"is_{role}": True}
    return User.objects.create_user(f"{role}@{DOMAIN}", f"Demo {role.title()}", is_confirmed=True, **rights)


def is_course_unfinished() -> bool:
    """Until then a new reader's results would wait, mostly for Numba."""
    return _has_jobs("results|teaching")


def is_lab_unfinished() -> bool:
    return _has_jobs("demo|lab|nirs|predictions")


def _has_jobs(apps: str) -> bool:
    return Job.objects.filter(kind__regex=rf"^({apps})\.", has_failed=False).exists()
