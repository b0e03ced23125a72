"""The same people in every test of the site."""

import secrets
from types import SimpleNamespace

import numpy as np
from django.conf import settings

from analytics.simulation.visits import Habit, simulate_visit
from analytics.visit.wire import Batch, Table, encode_batch
from readsense_site.celery import app
from readsense_site.courses.consent import record_choice
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Purpose, Role
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job
from readsense_site.people.models import User
from readsense_site.readings.publishing import publish
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.tokens import issue_token
from readsense_site.tracking.visits import Hello, open_visit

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
        administrator=user("administrator", is_administrator=True),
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


def publish_reading(course):
    text = f"# Cats\n\n{'Cats purr and nap. ' * 30}\n\n## Tides\n\n{'The moon pulls the sea. ' * 60}"
    return publish(course, "Cats and tides", text).page


def batch(seq, x=10):
    """A second with two mouse samples."""
    rows = np.array([[1000 * seq, x, 20], [1000 * seq + 16, x + 1, 21]])
    return encode_batch(Batch(seq, 1000 * seq, 1000, {Table.MOUSE: rows}))


def start_visit(enrolment, path="/notes", origin=COURSE_SITE):
    return open_visit(Hello(issue_token(enrolment), secrets.token_hex(16), path, 0), {"origin": origin})


def read(enrolment, page, blocks=None, habit=Habit.CAREFUL, appeal=None, seed=0):
    """A student agrees and reads, through the real ingest. By default, of the stored blocks."""
    visit = start_visit(agree(enrolment), page.path, page.origin or settings.SITE_URL)
    blocks = blocks or [block.as_seen() for block in page.blocks.order_by("pk")]
    replies = ingest(visit, map(encode_batch, simulate_visit(blocks, habit, seed, appeal)))
    assert all("ack" in reply for reply in replies)
    return enrolment.visits.get(pk=visit.id)


def run_jobs():
    """Runs every job in this process, without waiting for it to be due. A job that raises fails the test."""
    app.loader.import_default_modules()
    while Job.objects.update(not_before_s=0) and (job := outbox.claim(registry.KINDS)):
        registry.KINDS[job.kind].work(job.key)
        outbox.finish(job)
