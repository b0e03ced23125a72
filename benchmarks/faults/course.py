"""A course with two hosted readings and a page on another site, and what its students do there."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction

from analytics.simulation.visits import Habit, simulate_visit
from analytics.visit import Block, BlockKind
from analytics.visit.wire import encode_batch
from benchmarks.faults.readers import Reader, Reading
from readsense_site.courses.members import create_course
from readsense_site.courses.models import Course, Role
from readsense_site.people.models import Person
from readsense_site.readings.publishing import publish
from readsense_site.tracking.tokens import issue_token

ORIGIN = "https://course.example"
TEXTS = {"Cats": "Cats purr, hunt and nap. ", "Tides": "The moon pulls the sea. "}
# Unknown to the site until its first visits are analysed, so workers race to add its blocks and topics.
OUTSIDE_BLOCKS = [
    Block(text_hash=number, words=20, kind=BlockKind.PARAGRAPH if number % 4 else BlockKind.HEADING, level=2)
    for number in range(12)
]
# Visits begin on one past day and a minute apart, so their dates and order do not depend on when they arrive.
FIRST_VISIT_S = (time.time() // 86_400 - 7) * 86_400 + 30


@dataclass
class Class:
    course: Course
    crowd: list[Reader]
    pages: list[tuple[str, str, list[Block]]]

    def readings(self, student: int) -> Iterator[Reading]:
        habits = list(Habit)
        for turn in itertools.count():
            origin, path, blocks = self.pages[(student + turn) % len(self.pages)]
            number = turn * len(self.crowd) + student
            batches = simulate_visit(blocks, habits[number % len(habits)], number)[: 15 + number % 20]
            yield Reading(origin, path, FIRST_VISIT_S + 60 * number, [*map(encode_batch, batches)])


@transaction.atomic
def make_class(url: str, students: int) -> Class:
    course = create_course("Benchmark", Person.objects.create())
    course.sites.create(origin=ORIGIN)
    pages = [(ORIGIN, "/notes", OUTSIDE_BLOCKS)]
    for title, sentence in TEXTS.items():
        text = "".join(f"## {title} {part}\n\n{sentence * (4 + part)}\n\n" for part in range(4))
        page = publish(course, title, text).page
        pages.append((url, page.path, [block.as_seen() for block in page.blocks.order_by("pk")]))
    people = Person.objects.bulk_create(Person(is_simulated=True) for _ in range(students))
    enrolled = [
        course.enrolments.create(person=each, role=Role.STUDENT, shares_activity=True) for each in people
    ]
    return Class(course, [Reader(url, issue_token(each), each.pk) for each in enrolled], pages)
