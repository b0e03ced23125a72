"""The demo's accounts. They have no password, and work only while the site runs with `--demo`."""

from django.db import transaction
from django.db.models import QuerySet

from readsense_site.demo.course import create_demo_course
from readsense_site.demo.predictions import ask_for_demo_models
from readsense_site.demo.profiles import link_when_imported
from readsense_site.demo.roster import add_roster
from readsense_site.lab.demo import create_demo_study
from readsense_site.nirs import demo as nirs_demo
from readsense_site.people.models import User

DOMAIN = "demo.invalid"
ROLES = ("instructor", "student", "researcher", "administrator")


def demo_users() -> QuerySet[User]:
    return User.objects.filter(email__in=[f"{role}@{DOMAIN}" for role in ROLES])


@transaction.atomic
def open_demo() -> dict[str, User]:
    """Makes the demo the first time. An interrupted attempt leaves nothing behind."""
    if not demo_users().update(is_active=True):
        instructor = User.objects.create_user(f"instructor@{DOMAIN}", "Demo Instructor", is_instructor=True)
        student = User.objects.create_user(f"student@{DOMAIN}", "Demo Student")
        researcher = User.objects.create_user(f"researcher@{DOMAIN}", "Demo Researcher", is_researcher=True)
        course = create_demo_course(instructor.person, student.person)
        add_roster(course, student)
        reading_study = create_demo_study(researcher)
        link_when_imported(course, reading_study, nirs_demo.create_demo_study(researcher))
        ask_for_demo_models()
    if not demo_users().filter(email__startswith="administrator@").exists():  # Also in an older demo
        User.objects.create_user(f"administrator@{DOMAIN}", "Demo Administrator", is_administrator=True)
    demo_users().update(is_confirmed=True)
    return {role: User.objects.get(email=f"{role}@{DOMAIN}") for role in ROLES}


def close_demo() -> None:
    demo_users().update(is_active=False)
