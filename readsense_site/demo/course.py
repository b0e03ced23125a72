"""A course of simulated students, whose batches go through the real ingest and tasks."""

import random
import secrets
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.utils import timezone

from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit.wire import encode_batch
from readsense_site.courses.consent import record_choice
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.groups import set_sections
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Course, Enrolment, Page, Purpose, Role
from readsense_site.demo.printing import printed
from readsense_site.demo.questions import add_questions, effort, rate_and_answer, rewrite_hard_paragraph
from readsense_site.people.models import Person
from readsense_site.readings.models import Upload
from readsense_site.readings.publishing import publish, publish_now
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.tokens import issue_token
from readsense_site.tracking.visits import Hello, open_visit

TITLE = "Demo: Reasoning with data"
GIVEN_NAMES = (
    "Amara Ben Chen Dana Emeka Farah Goran Hana Iker Jia Kofi Lena Mateo Nour Olga Priya Rui Sana Tomás Zoë"
)
FAMILY_NAMES = "Adeyemi Berg Costa Demir Eze Fischer García Haddad Ito Joshi Kowalski Lindqvist Moreau"
SECTIONS = ("Monday", "Wednesday", "Friday")
STUDENTS = 40
EARLY_READERS = 18
STUDENTS_WITHOUT_DATA = 3
STUDENTS_PER_CAMERA = 3
# From good to too poor to use.
CAMERA_ERRORS_PX = (60, 70, 80, 95, 110, 140, 260)
DAY_MS = 86_400_000


def create_demo_course(instructor: Person, student: Person) -> Course:
    course = create_course(TITLE, instructor)
    course.offers_gaze = True
    course.save()
    enrol(course, student, Role.STUDENT)
    texts = [path.read_text("utf-8") for path in sorted((Path(__file__).parent / "readings").glob("*.md"))]
    pages = [host(course, text, as_pdf=index == 1) for index, text in enumerate(texts)]
    for page in pages:
        add_questions(page)
    given, family = GIVEN_NAMES.split(), FAMILY_NAMES.split()
    sections = {}
    for number in range(STUDENTS):
        if number == EARLY_READERS:
            rewrite_hard_paragraph(pages[-1], texts[-1], timezone.now() - timedelta(days=2))
        name = f"{given[number % len(given)]} {family[number * 5 % len(family)]}"
        reader = enrol(course, Person.objects.create(name=name, is_simulated=True), Role.STUDENT)
        sections[reader.pk] = [SECTIONS[number % len(SECTIONS)]]
        if number < STUDENTS - STUDENTS_WITHOUT_DATA:
            record_choice(reader, Purpose.ACTIVITY, True)
            if number % STUDENTS_PER_CAMERA == 0 and course.uses_camera:
                record_choice(reader, Purpose.GAZE, True)
            read_course(reader, pages, habit_of(number), number < EARLY_READERS, random.Random(number))
        elif number < STUDENTS - 1:
            record_choice(reader, Purpose.ACTIVITY, False)
            rate_and_answer(reader, pages[-1], written_blocks(pages[-1])[:8], timezone.now())
    set_sections(course, sections)
    return course


def host(course: Course, markdown: str, as_pdf: bool) -> Page:
    title = markdown.splitlines()[0].removeprefix("# ")
    if as_pdf:
        return publish_now(
            Upload(course=course, title=title), ContentFile(printed(markdown), "reading.pdf")
        ).page
    return publish(course, title, markdown).page


def habit_of(number: int) -> Habit:
    return list(Habit)[number % len(Habit)]


def read_course(
    reader: Enrolment, pages: Sequence[Page], habit: Habit, is_early: bool, chance: random.Random
) -> None:
    """A reading is set every four days. Fewer students open each, and each has sections that they prefer."""
    for index, page in enumerate(pages):
        if chance.random() < 0.06 * index:
            continue
        stored = written_blocks(page)
        blocks = [each.as_seen() for each in stored]
        liking = {
            topic_id: chance.lognormvariate(0, 0.4)
            for topic_id in dict.fromkeys(each.topic_id for each in stored)
        }
        reading = simulate_reading(
            blocks, habit, chance.getrandbits(31), [liking[each.topic_id] * effort(each) for each in stored]
        )
        batches = reading.batches
        if reader.shares_gaze:
            camera = random.Random(f"{reader} {index}")
            batches = with_webcam(
                reading, camera.getrandbits(31), camera.choice(CAMERA_ERRORS_PX), camera.uniform(15, 30)
            )
        age_ms = (4 * (len(pages) - index) - chance.uniform(0.1, 1.9) - (0 if is_early else 2)) * DAY_MS
        hello = Hello(issue_token(reader), secrets.token_hex(16), page.path, age_ms)
        ingest(open_visit(hello, {"origin": settings.SITE_URL}), map(encode_batch, batches))
        read = {stored[at] for at in set(reading.looks[:, 4])} if habit != Habit.SKIMMER else set()
        rate_and_answer(
            reader, page, read, timezone.now() - timedelta(milliseconds=age_ms - reading.looks[-1, 1])
        )
