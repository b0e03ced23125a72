"""The simulated class, and what each of its students sends."""

import json
import secrets

import numpy as np

from analytics.simulation.visits import Habit, simulate_visit
from analytics.visit import Block
from analytics.visit.wire import Batch, Rows, Table

ORIGIN = "https://course.example"
SAMPLES_PER_S = 60


def simulated_visit(seconds: int, blocks: int, batch_s: int = 1) -> tuple[list[Batch], list[Batch]]:
    """A page's geometry, and then batches of unbroken movement with some scrolling."""
    page = [Block(text_hash=number, words=60) for number in range(blocks)]
    geometry = [batch for batch in simulate_visit(page, Habit.STILL, 0) if batch.duration_ms == 0]
    random, batches = np.random.default_rng(), list[Batch]()
    samples = SAMPLES_PER_S * batch_s
    for second in range(0, seconds, batch_s):
        t_ms = 1000 * second + np.arange(samples) * 1000 // SAMPLES_PER_S
        path = random.integers(300, 600, 2) + random.normal(0, 6, (samples, 2)).cumsum(axis=0)
        tables: dict[Table, Rows] = {Table.MOUSE: np.column_stack([t_ms, path]).astype(int)}
        if second == 0:
            tables[Table.VIEWPORT] = np.array([[0, 1280, 720, 0, 0, 1280, 720, 100]])
        if second % 5 + batch_s > 4:
            tables[Table.SCROLL] = np.array(
                [[t_ms[step], 0, 0, 60 * second + 20 * step] for step in range(15)]
            )
        batches.append(Batch(len(geometry) + len(batches), 1000 * second, 1000 * batch_s, tables))
    return geometry, batches


def enrol_students(count: int) -> list[bytes]:
    """Their hellos."""
    from django.db import transaction

    from readsense_site.courses.members import create_course
    from readsense_site.courses.models import Enrolment, Role
    from readsense_site.people.models import Person
    from readsense_site.tracking.tokens import issue_token

    with transaction.atomic():
        course = create_course("Benchmark", Person.objects.create())
        course.sites.create(origin=ORIGIN)
        people = Person.objects.bulk_create(Person(is_simulated=True) for _ in range(count))
        students = [
            Enrolment(course=course, person=each, role=Role.STUDENT, shares_activity=True) for each in people
        ]
        Enrolment.objects.bulk_create(students)
    hellos = [
        {"token": issue_token(each), "visit": secrets.token_hex(16), "page": "/", "age_ms": 0}
        for each in students
    ]
    return [json.dumps(hello).encode() for hello in hellos]
