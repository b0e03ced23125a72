"""Each job's row may have been deleted since it was asked for; the loops then run zero times."""

from django.db import transaction

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.pointer import analyse_visit
from analytics.pointer.interests import merge_interests
from analytics.simulation.webcam import sample_batches
from analytics.visit import Visit as Recording
from readsense_site.courses import changes
from readsense_site.courses.groups import all_groups
from readsense_site.courses.models import Course, Enrolment, Page
from readsense_site.courses.removals import nothing_removed_since
from readsense_site.jobs.registry import Queue, job
from readsense_site.results import classes, interests, students
from readsense_site.results.models import CourseSummary, PageSummary, VisitResult
from readsense_site.results.visits import METHOD_VERSION


@job(changes.UPDATE_STUDENT, Queue.LIVE)
def update_student(enrolment_id: int) -> None:
    for student in Enrolment.objects.filter(pk=enrolment_id):
        students.update_student(student)


@job(changes.UPDATE_PAGE, Queue.LIVE)
def update_page(page_id: int) -> None:
    for page in Page.objects.filter(pk=page_id):
        summaries = [classes.summarise_page(page, group) for group in all_groups(page.course)]
        with transaction.atomic():
            if not nothing_removed_since(page.course):
                changes.pages_changed([page.pk])
                return
            page.summaries.all().delete()
            PageSummary.objects.bulk_create(summaries)
            classes.refresh_class_views(page.course_id)
            changes.outcomes_changed(page.pk, summaries[0].readers)


@job(changes.UPDATE_COURSE, Queue.LIVE)
def update_course(course_id: int) -> None:
    for course in Course.objects.filter(pk=course_id):
        summaries = [classes.summarise_course(group) for group in all_groups(course)]
        with transaction.atomic():
            if not nothing_removed_since(course):
                changes.course_changed(course.pk)
                return
            course.summaries.all().delete()
            CourseSummary.objects.bulk_create(summaries)


@job(changes.PLACE_TOPICS, Queue.LIVE)
def place_topics(course_id: int) -> None:
    for course in Course.objects.filter(pk=course_id):
        interests.place_course_topics(course)


@job(changes.WARM_UP, Queue.LIVE)
def warm_up(_key: int) -> None:
    """At each start: compile the analysis before anyone waits for it, and redo an older method's results."""
    sample = Recording.from_batches(sample_batches())
    analyse_visit(sample)
    analyse_gaze(sample)
    merge_interests([[1, 0, 0, 1]], [[1, 0, 0]], [0.5])
    older = VisitResult.objects.exclude(method_version=METHOD_VERSION)
    changes.students_changed(older.values_list("visit__enrolment", flat=True).distinct())
    changes.students_changed(interests.made_under_another_setting())
