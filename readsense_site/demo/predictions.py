"""The demo's models, trained by jobs once its simulated recordings and visits have been analysed."""

import io
import random

from django.db import transaction

from analytics.simulation.lab_gaze import simulate_study
from analytics.simulation.visits import Habit
from readsense_site.courses.models import Course
from readsense_site.demo.course import TITLE, habit_of
from readsense_site.jobs import outbox
from readsense_site.lab import demo as lab_demo
from readsense_site.lab import uploads
from readsense_site.lab.models import Study
from readsense_site.lab.progress import progress
from readsense_site.predictions import labels, sheets, sources
from readsense_site.predictions.course_data import main_visits
from readsense_site.predictions.places import Place
from readsense_site.predictions.training import start_training
from readsense_site.results.students import outdated
from readsense_site.tracking.models import Visit

RECRUIT_JOB, STUDY_JOB, COURSE_JOB = "demo.recruit", "demo.train_in_study", "demo.train_in_course"
PARTICIPANTS = 18
UNTESTED = 2  # They have no score, so that the model has someone new to estimate
WAIT_S = 2
PATH_CLASSES = {Habit.CAREFUL: "Follows the lines", Habit.REREADER: "Follows the lines"} | dict.fromkeys(
    (Habit.STILL, Habit.SKIMMER, Habit.DISTRACTED), "Seldom points"
)


def ask_for_demo_models() -> None:
    outbox.enqueue(RECRUIT_JOB, [0], WAIT_S)
    outbox.enqueue(COURSE_JOB, [0], WAIT_S)


def _study() -> Study | None:
    return Study.objects.filter(title=lab_demo.TITLE, is_simulated=True).order_by("pk").first()


def recruit(_key: int) -> None:
    """A model needs more readers than start-up has time to simulate."""
    if study := _study():
        simulated = simulate_study(PARTICIPANTS)
        later = simulated.readers[lab_demo.PARTICIPANTS :]
        uploads.receive(study, [(f"{reader.code}.asc", io.BytesIO(reader.asc.encode())) for reader in later])
        tested = simulated.readers[:-UNTESTED]
        rows = [f"{one.code},{random.Random(one.code).gauss(35 + 60 * one.skill, 4):.0f}" for one in tested]
        table = sheets.open_table("\n".join(["participant,Reading test", *rows]).encode())
        if not Place(study).sheets.exists():
            columns = sheets.Columns("participant", label="Reading test")
            sheets.import_table(Place(study), "simulated-scores.csv", table, columns, save=True)
        outbox.enqueue(STUDY_JOB, [0], WAIT_S)


@transaction.atomic
def train_in_study(_key: int) -> None:
    study = _study()
    if study is None or study.predictors.exists() or not (scores := Place(study).sheets.last()):
        return
    if progress(study).is_busy:
        outbox.enqueue(STUDY_JOB, [0], WAIT_S)
        return
    start_training(Place(study), "ability", sources.GAZE, sources.sheet_key(scores))
    start_training(Place(study), "understanding", sources.GAZE, f"{labels.VARIABLE}understanding")


@transaction.atomic
def train_in_course(_key: int) -> None:
    course = Course.objects.filter(title=TITLE, enrolments__person__is_simulated=True).order_by("pk").first()
    if course is None or Place(course).is_off or course.predictors.exists():
        return
    simulated = course.enrolments.filter(person__is_simulated=True).order_by("pk")
    if outdated(Visit.objects.filter(enrolment__in=simulated)).exists():
        outbox.enqueue(COURSE_JOB, [0], WAIT_S)
        return
    habits = {student.pk: habit_of(number) for number, student in enumerate(simulated)}
    visits = [visit for visit in main_visits(course) if habits.get(visit.enrolment_id) in PATH_CLASSES]
    labels.set_classes(course, {visit.pk: PATH_CLASSES[habits[visit.enrolment_id]] for visit in visits})
    start_training(Place(course), "behaviour", sources.BEHAVIOUR, labels.RATINGS)
    for kind in ("trajectory_features", "trajectory_knn"):
        start_training(Place(course), kind, sources.TRAJECTORIES, labels.CLASSES)
