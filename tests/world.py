"""The same people in every test of the site."""

from types import SimpleNamespace

from readsense_site.celery import app
from readsense_site.courses.consent import record_choice
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Purpose, Role
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job
from readsense_site.people.models import User

COURSE_SITE = "https://course.example"


def make_world():
    def user(name, **roles):
        return User.objects.create_user(f"{name}@example.org", name.replace("_", " ").title(), **roles)

    world = SimpleNamespace(
        instructor=user("instructor", is_instructor=True),
        other_instructor=user("other_instructor", is_instructor=True),
        student=user("student"),
        classmate=user("classmate"),
        researcher=user("researcher", is_researcher=True),
        other_researcher=user("other_researcher", is_researcher=True),
        stranger=user("stranger"),
    )
    world.course = create_course("Statistics", world.instructor.person)
    world.other_course = create_course("History", world.other_instructor.person)
    world.site = world.course.sites.create(origin=COURSE_SITE)
    world.staff = world.course.enrolments.get()
    # Neither has been asked for consent yet.
    world.enrolment = enrol(world.course, world.student.person, Role.STUDENT)
    world.classmate_enrolment = enrol(world.course, world.classmate.person, Role.STUDENT)
    return world


def agree(enrolment, granted=True):
    record_choice(enrolment, Purpose.ACTIVITY, granted)
    return enrolment


def run_jobs():
    """Runs every job in this process, without waiting for it to be due. A job that raises fails the test."""
    app.loader.import_default_modules()
    while Job.objects.update(not_before_s=0) and (job := outbox.claim(registry.KINDS)):
        registry.KINDS[job.kind].work(job.key)
        outbox.finish(job)
