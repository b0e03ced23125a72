"""Deleting visits, with every trace that they left on their course."""

from collections.abc import Collection, Iterator

from django.db.models import F, QuerySet

from readsense_site.courses import changes, removals
from readsense_site.courses.models import Block, Course, Page
from readsense_site.courses.pages import delete_pages, made_by_staff
from readsense_site.questions.models import Answer
from readsense_site.results.models import StudentPageSummary, VisitResult
from readsense_site.results.students import outdated
from readsense_site.tracking.models import Visit


def delete_visits(course: Course, visits: QuerySet[Visit]) -> None:
    """Needs a transaction. Summaries are made again from the visits that remain."""
    removals.hold_off_summaries(course.pk)
    readings = set(visits.select_for_update(of=["self"]).values_list("enrolment", "page"))
    page_ids = {page_id for _, page_id in readings}
    seen = {pk for layout in _layouts(VisitResult.objects.filter(visit__in=visits)) for pk, _ in layout}
    visits.delete()
    for page_id in page_ids:
        readers = [student_id for student_id, read_id in readings if read_id == page_id]
        StudentPageSummary.objects.filter(page=page_id, enrolment__in=readers).delete()
        Visit.objects.filter(page=page_id, enrolment__in=readers, revision__gt=0).update(
            revision=F("revision") + 1
        )
    changes.students_changed(student_id for student_id, _ in readings)
    removals.drop_summaries(course.pk, page_ids)
    delete_pages(course, course.pages.filter(pk__in=page_ids, visits=None).exclude(made_by_staff(course)))
    for page in course.pages.filter(pk__in=page_ids).exclude(origin=""):
        _delete_unseen_blocks(page, seen)


def _layouts(results: QuerySet[VisitResult]) -> Iterator[list[list[int]]]:
    return results.values_list("layout", flat=True).iterator(chunk_size=100)


def _delete_unseen_blocks(page: Page, candidates: Collection[int]) -> None:
    """A greeting by name is a block of its own, and its hash could be guessed."""
    unnamed = page.blocks.filter(text="", questions=None).exclude(pk__in=Answer.objects.values("block"))
    unseen = {pk for pk in unnamed.values_list("pk", flat=True) if pk in candidates}
    unseen -= {pk for keys in page.snapshots.values_list("block_ids", flat=True) for _, pk in keys}
    for layout in _layouts(VisitResult.objects.filter(visit__page=page)):
        unseen -= {pk for pk, _ in layout}
        if not unseen:
            break
    if not unseen:
        return
    topic_ids = list(Block.objects.filter(pk__in=unseen).values_list("topic", flat=True))
    Block.objects.filter(pk__in=unseen).delete()
    page.course.topics.filter(pk__in=topic_ids, blocks=None).delete()
    changes.topics_changed(page.course_id)
    # An analysis in flight may have found one of these blocks.
    in_flight = outdated(page.visits.all())
    changes.students_changed(in_flight.values_list("enrolment", flat=True))
    in_flight.update(revision=F("revision") + 1)
