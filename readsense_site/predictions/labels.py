"""What a model learns to estimate: imported, logged by the eye tracker, or collected in the course."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q

from analytics.errors import InputError
from analytics.models.dataset import Dataset
from analytics.models.kinds import Kind
from analytics.nirs.labels import LABELINGS
from readsense_site.courses.models import Course
from readsense_site.lab.codes import loosely
from readsense_site.lab.gaze.reports import results_of
from readsense_site.lab.models import Study
from readsense_site.predictions.course_data import main_visits, page_names
from readsense_site.predictions.estimates import STATES_OF_MIND
from readsense_site.predictions.models import CLASS_CHARACTERS, Sheet, TrajectoryClass
from readsense_site.predictions.places import Place, key_of, student_key
from readsense_site.predictions.sources import Source, sheet_key, sheet_of, usable_rows
from readsense_site.questions.models import Answer, Rating, Understanding
from readsense_site.rosters.models import Entry, Item
from readsense_site.tracking.models import Visit

RATINGS, ANSWERS, CLASSES, VARIABLE = "ratings", "answers", "classes", "variable:"
# In a course, webcam gaze serves these alone: an imported label might be interest or attention.
WITH_WEBCAM = (RATINGS, ANSWERS)

ByTrial = dict[tuple[str, str], Any]


def label_choices(place: Place, kind: Kind) -> dict[str, tuple[str, str]]:
    """For each key, the label's name and where it comes from."""
    if kind.takes == "signals":
        return {key: (labeling.name, labeling.title.lower()) for key, labeling in LABELINGS.items()}
    choices = {sheet_key(sheet): (sheet.label, f"from {sheet}") for sheet in place.sheets if sheet.label}
    if isinstance(place.owner, Study):
        logged = results_of(place.owner).values_list("variables", flat=True)
        names = sorted({name for own in logged for name in own} - {"stimulus"})
        return choices | {VARIABLE + name: (name, "a trial variable in the recordings") for name in names}
    if not kind.classifies:
        return {
            RATINGS: ("Self-rating", "1 to 5, as students gave it after each page"),
            ANSWERS: ("Right answers (%)", "to each page's questions"),
            **choices,
            **{key: (str(item), "from the gradebook") for key, item in place.gradebook.items()},
        }
    return {
        CLASSES: ("Class", "as staff labelled the paths"),
        ANSWERS: ("Answers", "all right, or some wrong"),
        RATINGS: ("Self-rating", "understood (4 or 5), or not"),
    } | choices


def check_allowed(device: str, label_name: str) -> None:
    if device == "webcam" and re.search(STATES_OF_MIND, label_name, re.IGNORECASE):
        raise InputError("Webcam gaze is never used to infer interest, attention or emotion.")


def labelled(place: Place, source: Source, label: str, name: str, kind: Kind) -> Dataset:
    dataset = source.dataset
    check_allowed(dataset.device, name)
    own = list(zip(dataset.people, dataset.trials, strict=True))
    if sheet := sheet_of(place, label):
        values, correct = _from_sheet(place, sheet, source)
    elif item := place.gradebook.get(label):
        marks = _marks(item)
        values, correct = {(person, trial): marks.get(person) for person, trial in own}, {}
    elif label.startswith(VARIABLE):
        logged = (row.get(f"var_{label.removeprefix(VARIABLE)}") for row in source.rows)
        values, correct = dict(zip(own, logged, strict=False)), {}
    elif isinstance(place.owner, Course) and label in (RATINGS, ANSWERS, CLASSES):
        correct = _right_shares(place.owner)
        values = _collected(place.owner, label, correct, kind.classifies)
    else:
        raise InputError("The table of labels has been deleted.")
    dataset = dataset.with_labels(values, name)
    return dataset.with_correct(correct) if correct and label != ANSWERS else dataset


def with_scores(
    place: Place, dataset: Dataset, names: Iterable[str], sheets: Iterable[Sheet], items: Iterable[Item]
) -> Dataset:
    """The exam scores of these names, each from the first sheet or item that has it for the person."""
    scores: dict[str, dict[str, float]] = {name: {} for name in names}
    for sheet in sheets:
        if wanted := set(sheet.scores) & set(scores):
            for row in usable_rows(place, sheet):
                for name in wanted & set(row.numbers):
                    scores[name].setdefault(key_of(row), row.numbers[name])
    for item in items:
        if str(item) in scores:
            scores[str(item)] = _marks(item) | scores[str(item)]
    return dataset.with_covariates(scores)


def _marks(item: Item) -> dict[str, float]:
    """Each student's last score that is a number."""
    entries = Entry.objects.filter(enrolment__course=item.course_id).values_list("enrolment", "scores")
    return {
        student_key(student): score
        for student, scores in entries
        for score in scores.get(str(item.pk), ())
        if isinstance(score, int | float)
    }


def _from_sheet(place: Place, sheet: Sheet, source: Source) -> tuple[ByTrial, ByTrial]:
    """A row of the table may name the text or the trial, or hold for the person as a whole."""
    rows, dataset = usable_rows(place, sheet), source.dataset
    own = list(zip(dataset.people, dataset.trials, strict=True))
    if source.sheet == sheet:
        return dict(zip(own, dataset.labels, strict=True)), {}
    given = [row for row in rows if row.label is not None]
    exact = {(key_of(row), row.trial): row for row in given}
    loose = {(key_of(row), loosely(row.trial)): row for row in given}
    others: Sequence[str] = [row["trial"] for row in source.rows] or [""] * len(dataset)
    values, correct = {}, {}
    for (person, trial), text, other in zip(own, dataset.texts, others, strict=True):
        found = (exact.get((person, n)) or loose.get((person, loosely(n))) for n in (trial, text, other, ""))
        if row := next(filter(None, found), None):
            values[person, trial] = row.label
            if row.correct is not None:
                correct[person, trial] = row.correct
    if given and not values:
        raise InputError(f"No row of {sheet} names a person and a text that the data has.")
    return values, correct


def _right_shares(course: Course) -> ByTrial:
    names = page_names(course)
    right = Count("pk", filter=Q(choice=F("question__right_choice")))
    answers = Answer.objects.filter(question__page__in=names).values_list("enrolment", "question__page")
    return {
        (student_key(student), names[page]): count / total
        for student, page, count, total in answers.annotate(right=right, total=Count("pk"))
    }


def _collected(course: Course, label: str, right_shares: ByTrial, as_classes: bool) -> ByTrial:
    if label == ANSWERS:
        if as_classes:
            return {key: "All right" if share == 1 else "Some wrong" for key, share in right_shares.items()}
        return {key: 100 * share for key, share in right_shares.items()}
    names = page_names(course)
    if label == CLASSES:
        return {
            (student_key(one.enrolment_id), names[one.page_id]): one.class_name for one in main_visits(course)
        }
    ratings = Rating.objects.filter(page__in=names).values_list("enrolment", "page", "step")
    steps = {(student_key(student), names[page]): step for student, page, step in ratings}
    if as_classes:
        return {
            key: "Understood" if step >= Understanding.MOST else "Not understood"
            for key, step in steps.items()
        }
    return steps


def class_names(course: Course) -> list[str]:
    given = TrajectoryClass.objects.filter(visit__page__course=course)
    return list(given.order_by("name").values_list("name", flat=True).distinct())


@transaction.atomic
def set_classes(course: Course, names_by_visit_id: Mapping[int, str]) -> None:
    """An empty name takes the class away. Names that differ only in case are one class."""
    students = Visit.objects.filter(pk__in=names_by_visit_id).values_list("enrolment", flat=True)
    if unknown := set(names_by_visit_id) - {visit.pk for visit in main_visits(course, students)}:
        raise InputError(f"Visit {min(unknown)} is not among this course's paths. Nothing was saved.")
    if any(len(name) > CLASS_CHARACTERS or "\0" in name for name in names_by_visit_id.values()):
        raise InputError(f"A class is named in up to {CLASS_CHARACTERS} characters of text.")
    TrajectoryClass.objects.filter(visit__in=names_by_visit_id).delete()
    spellings = {name.casefold(): name for name in class_names(course)}
    TrajectoryClass.objects.bulk_create(
        TrajectoryClass(visit_id=pk, name=spellings.setdefault(name.casefold(), name))
        for pk, written in names_by_visit_id.items()
        if (name := written.strip())
    )
