"""The start of a simulated term: a few students, two studies and their models, through the product's code."""

import io
import random
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from django.db.models import F
from django.utils import timezone

from analytics.simulation.lab_gaze import simulate_study
from analytics.simulation.nirs import END, START, SimulatedStudy
from analytics.simulation.visits import Habit
from benchmarks.pages.calls import add_accounts
from readsense_site.celery import app
from readsense_site.courses.consent import record_choice
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Course, Enrolment, Page, Purpose, Role
from readsense_site.demo import course as demo
from readsense_site.demo.questions import add_questions
from readsense_site.jobs import outbox, registry
from readsense_site.jobs.models import Job
from readsense_site.lab import studies, uploads
from readsense_site.lab.models import Study
from readsense_site.nirs import answers
from readsense_site.nirs.planning import start_run
from readsense_site.nirs.preparation import prepare
from readsense_site.people.models import Person, User
from readsense_site.predictions import labels, sheets, sources
from readsense_site.predictions.places import Place
from readsense_site.predictions.training import start_training
from readsense_site.questions.models import Answer, Rating
from readsense_site.tracking.models import Visit
from readsense_site.tracking.rates import allowance_of

STUDENTS = 50
READINGS = 20
GAZE_PARTICIPANTS = 20
DAYS_BETWEEN_READINGS = 4
SOON_S = 600
PATH_CLASSES = {Habit.CAREFUL: "Follows the lines", Habit.PHONE: "Swipes", Habit.SKIMMER: "Skims"}


def build(seed: int) -> None:
    add_accounts()
    instructor, researcher = User.objects.get(is_instructor=True), User.objects.get(is_researcher=True)
    course = create_course("A simulated term", instructor.person)
    course.offers_gaze = True
    course.save()
    pages = [set_reading(course, number) for number in range(1, READINGS + 1)]
    chance = random.Random(seed)
    students = [add_student(course, pages, number, chance) for number in range(STUDENTS)]
    spread_over_the_term(pages)
    run_jobs()
    train_in_course(course, students)
    add_gaze_study(researcher, seed)
    simulation = SimulatedStudy(people=8, trials=16, channels=4, reading_s=(25, 60), seed=seed)
    start_run(add_nirs_study(researcher, simulation))
    run_jobs()


def run_jobs() -> None:
    """In this process, without waiting out the pauses between reruns."""
    app.loader.import_default_modules()
    while Job.objects.filter(not_before_s__lt=time.time() + SOON_S).update(not_before_s=0):
        if not (job := outbox.claim(registry.KINDS)):
            return
        while job:
            registry.KINDS[job.kind].work(job.key)
            outbox.finish(job)
            job = outbox.claim(registry.KINDS)


def set_reading(course: Course, number: int) -> Page:
    """Every fourth, and so the last, is the demo's three texts in one."""
    folder = Path(demo.__file__).parent / "readings"
    texts = [path.read_text("utf-8") for path in sorted(folder.glob("*.md"))]
    text = texts[number % 4 - 1] if number % 4 else "\n\n".join(texts)
    page = demo.host(course, text.replace("# ", f"# Reading {number}: ", 1), as_pdf=number == 2)
    add_questions(page)
    return page


def add_student(course: Course, pages: list[Page], number: int, chance: random.Random) -> Enrolment:
    """The first reads everything, with a webcam. One in 25 does not share."""
    person = Person.objects.create(name=f"Student {chance.getrandbits(32)}", is_simulated=True)
    student = enrol(course, person, Role.STUDENT)
    record_choice(student, Purpose.ACTIVITY, number % 25 != 24)
    if number % 5 == 0:
        record_choice(student, Purpose.GAZE, True)
    for page in pages if student.shares_activity else ():
        if number == 0 or chance.random() < 0.9:
            allowance_of.cache_clear()  # A term's reading in one second is over the rate limit
            demo.read_course(student, [page], demo.habit_of(number), True, chance)
    return student


def spread_over_the_term(pages: list[Page]) -> None:
    for index, page in enumerate(reversed(pages)):
        ago = timedelta(days=index * DAYS_BETWEEN_READINGS)
        page.reading.versions.update(published_at=timezone.now() - ago - timedelta(DAYS_BETWEEN_READINGS))
        Visit.objects.filter(page=page).update(started_at=F("started_at") - ago)
        Rating.objects.filter(page=page).update(rated_at=F("rated_at") - ago)
        Answer.objects.filter(question__page=page).update(answered_at=F("answered_at") - ago)


def train_in_course(course: Course, students: list[Enrolment]) -> None:
    classes = {student.pk: PATH_CLASSES.get(demo.habit_of(at)) for at, student in enumerate(students)}
    visits = Visit.objects.filter(page__in=list(course.pages.all())[:6]).values_list("pk", "enrolment")
    labels.set_classes(course, {pk: name for pk, student_id in visits if (name := classes[student_id])})
    start_training(Place(course), "behaviour", sources.BEHAVIOUR, labels.RATINGS)
    start_training(Place(course), "trajectory_knn", sources.TRAJECTORIES, labels.CLASSES)


def add_gaze_study(researcher: User, seed: int) -> None:
    study = studies.create_study("Simulated eye tracking", researcher.person, is_simulated=True)
    simulated, chance = simulate_study(GAZE_PARTICIPANTS, seed), random.Random(seed)
    uploads.receive(study, [(name, io.BytesIO(text.encode())) for name, text in simulated.files().items()])
    run_jobs()
    rows = [f"{one.code},{chance.gauss(35 + 60 * one.skill, 4):.0f}" for one in simulated.readers]
    table = sheets.open_table("\n".join(["participant,Test", *rows]).encode())
    place = Place(study)
    sheets.import_table(place, "scores.csv", table, sheets.Columns("participant", label="Test"), save=True)
    start_training(Place(study), "understanding", sources.GAZE, f"{labels.VARIABLE}understanding")
    start_training(Place(study), "ability", sources.GAZE, sources.sheet_key(place.sheets.get()))


def add_nirs_study(researcher: User, simulation: SimulatedStudy) -> Study:
    """Ready to run."""
    study = studies.create_study("Simulated fNIRS", researcher.person, is_simulated=True)
    prepare(study, start_markers=[START], end_marker=END)
    with tempfile.TemporaryDirectory() as folder:
        paths, table = simulation.write(Path(folder))
        uploads.receive(study, [(path.name, io.BytesIO(path.read_bytes())) for path in paths])
        run_jobs()
        answers.store(study, answers.preview_table(study, answers.open_table(table.read_bytes())))
    return study
