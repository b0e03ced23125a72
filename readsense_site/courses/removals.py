"""Reading that is withdrawn, erased or expired leaves the class's summaries in the same transaction.

Until jobs have stored new summaries, reports work them out from the students who remain.
"""

from collections.abc import Collection

from django.db.models import F
from django.dispatch import Signal

from readsense_site.courses import changes
from readsense_site.courses.models import Course

# Sent with `course_id` and `page_ids`, to the apps that store summaries.
reading_removed = Signal()


def hold_off_summaries(course_id: int) -> None:
    """Call it first in the transaction. It locks the course's row, and outdates the jobs in flight."""
    Course.objects.filter(pk=course_id).update(removals=F("removals") + 1)


def drop_summaries(course_id: int, page_ids: Collection[int]) -> None:
    reading_removed.send(Course, course_id=course_id, page_ids=page_ids)
    changes.pages_changed(page_ids)
    changes.course_changed(course_id)


def nothing_removed_since(course: Course) -> bool:
    """Opens the transaction that stores a summary. `course` was loaded before the summary's inputs were."""
    return (
        Course.objects.select_for_update(no_key=True).filter(pk=course.pk, removals=course.removals).exists()
    )
