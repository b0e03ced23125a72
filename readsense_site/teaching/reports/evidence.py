"""What all five answers are drawn from: one page's outcomes, as staff may see them now."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.db.models import Exists, OuterRef

from readsense_site.courses.groups import viewed_group
from readsense_site.courses.models import Block, Course, Enrolment, Page
from readsense_site.courses.pages import shown_pages
from readsense_site.questions.models import Question, Rating
from readsense_site.results.tally import Tally
from readsense_site.teaching.models import Outline
from readsense_site.teaching.outcomes import Facts
from readsense_site.teaching.versions import Version


@dataclass
class Student:
    id: int
    name: str
    facts: Facts


def visible_facts(stored: str | None, may_see_reading: bool) -> Facts:
    facts = msgspec.json.decode(stored, type=Facts) if stored else Facts()
    return facts if may_see_reading else facts.without_reading()


def stored_versions(versions: object) -> list[Version]:
    return msgspec.convert(versions, list[Version])


class Evidence:
    def __init__(self, page: Page, viewer: Enrolment) -> None:
        self.page, self.group = page, viewed_group(viewer)

    @cached_property
    def students(self) -> list[Student]:
        """By name. Consent is read here, so a withdrawal hides a reading before any job has run."""
        stored = dict(
            self.page.outcomes.filter(enrolment__in=self.group.students).values_list("enrolment", "facts")
        )
        return [
            Student(pk, name, visible_facts(stored.get(pk), bool(shares)))
            for pk, name, shares in self.group.by_name("shares_activity")
        ]

    @cached_property
    def questions(self) -> list[Question]:
        return list(self.page.questions.select_related("block"))

    @cached_property
    def outline(self) -> Outline:
        empty = Outline(readers=0, versions=[], slowness={}, passages=Tally().to_bytes())
        return Outline.objects.filter(page=self.page).first() or empty

    @cached_property
    def versions(self) -> list[Version]:
        return stored_versions(self.outline.versions)

    @cached_property
    def layout(self) -> list[int]:
        return Tally.from_bytes(self.outline.passages, only=[]).block_ids.tolist()

    @cached_property
    def numbers(self) -> dict[int, int]:
        """Each present block's place on the page, from 1."""
        return {pk: number for number, pk in enumerate(self.layout, 1)}

    def blocks(self, ids: list[int]) -> dict[int, Block]:
        # An id that matches nothing keeps the query, and so the count of queries, the same for any class.
        return {block.pk: block for block in self.page.blocks.filter(pk__in=[0, *ids])}


def pages_by_relevance(course: Course) -> list[Page]:
    """First the newest set reading that students have begun. Other pages follow, the most read first."""
    readers = dict(Outline.objects.filter(page__course=course).values_list("page", "readers"))
    rated = set(
        course.pages.filter(Exists(Rating.objects.filter(page=OuterRef("pk")))).values_list("pk", flat=True)
    )
    asked = set(Question.objects.filter(page__course=course).values_list("page", flat=True))

    def relevance(page: Page) -> tuple[bool, bool, int, int]:
        count, is_set = readers.get(page.pk, 0), page.is_hosted or page.pk in asked
        return count > 0 or page.pk in rated, is_set, 0 if is_set else count, page.pk

    return sorted(shown_pages(course), key=relevance, reverse=True)
