"""What must be recomputed after each kind of change. The work itself is in results/ and teaching/tasks.py."""

from collections.abc import Iterable

from django.conf import settings

from readsense_site.courses.models import Course
from readsense_site.jobs import outbox

UPDATE_STUDENT = "results.update_student"
UPDATE_PAGE = "results.update_page"
UPDATE_COURSE = "results.update_course"
PLACE_TOPICS = "results.place_topics"
WARM_UP = "results.warm_up"
UPDATE_OUTCOMES = "teaching.update_outcomes"
DELETE_REMAINS = "courses.delete_remains"

# About twice what one student's update costs, so reruns leave half of each worker free.
SPACING_PER_STUDENT_S = 0.05
# Three jobs add up a class, and each costs about a quarter of a millisecond for each reader.
SPACING_PER_READER_S = 0.003


def resume() -> None:
    """At each start. A job that was set aside might keep withdrawn or deleted data."""
    outbox.retry_failed(
        [UPDATE_STUDENT, UPDATE_PAGE, UPDATE_COURSE, PLACE_TOPICS, UPDATE_OUTCOMES, DELETE_REMAINS]
    )
    outbox.enqueue(WARM_UP, [0])


def rerun_delay_s() -> float:
    return outbox.pending(UPDATE_STUDENT).count() * SPACING_PER_STUDENT_S / settings.LIVE_WORKERS


def class_delay_s(readers: int) -> float:
    return readers * SPACING_PER_READER_S


def students_changed(enrolment_ids: Iterable[int], delay_s: float = 0) -> None:
    outbox.enqueue(UPDATE_STUDENT, enrolment_ids, delay_s)


def pages_changed(page_ids: Iterable[int], delay_s: float = 0) -> None:
    outbox.enqueue(UPDATE_PAGE, page_ids, delay_s)


def outcomes_changed(page_id: int, readers: int = 0) -> None:
    """A page's questions, ratings or answers, or its readers' results."""
    outbox.enqueue(UPDATE_OUTCOMES, [page_id], class_delay_s(readers))


def course_changed(course_id: int, delay_s: float = 0) -> None:
    outbox.enqueue(UPDATE_COURSE, [course_id], delay_s)


def class_changed(course: Course) -> None:
    """Who is in the class or in its sections."""
    pages_changed(course.pages.values_list("pk", flat=True))
    course_changed(course.pk)


def topics_changed(course_id: int) -> None:
    outbox.enqueue(PLACE_TOPICS, [course_id])
