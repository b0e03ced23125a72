"""Pages that only students' browsers told us of. Their addresses may name a student, as /marks/zoe does."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from readsense_site.courses import changes
from readsense_site.courses.models import Block, Course, Enrolment, Page, Topic

NAMED_BY_STAFF = ~Q(name="") & ~Q(name=F("markup_name"))


def made_by_staff(course: Course) -> Q:
    prepared = course.pages.filter(Q(snapshots__isnull=False) | Q(questions__isnull=False))
    return ~Q(title="") | Q(pk__in=prepared.values("pk"))


def shown_pages(course: Course) -> QuerySet[Page]:
    """Staff do not see a page whose every reader has stopped sharing, unless they made it."""
    readers = Enrolment.objects.filter(visits__page=OuterRef("pk"))
    return course.pages.filter(
        Exists(readers.filter(shares_activity=True)) | ~Exists(readers) | made_by_staff(course)
    )


def shown_topics(course: Course) -> QuerySet[Topic]:
    """A topic's name may hold its page's address."""
    blocks = Block.objects.filter(page__in=shown_pages(course))
    return course.topics.filter(NAMED_BY_STAFF | Q(pk__in=blocks.values("topic")))


def delete_pages(course: Course, pages: QuerySet[Page]) -> None:
    """With all that was recorded on them, and the topics that only they had."""
    topic_ids = list(course.topics.filter(blocks__page__in=pages).values_list("pk", flat=True).distinct())
    deleted, _ = pages.delete()
    if deleted:
        course.topics.filter(pk__in=topic_ids, blocks=None).delete()
        changes.topics_changed(course.pk)
