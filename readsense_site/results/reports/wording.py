"""Which of a course's text a viewer may read.

A snapshot shows what staff saw, which may include answers or grades. So a student gets a block's text only if
their own browser sent that text's hash. A topic's name may come from a snapshot too, or from a page that
only a classmate has, so a student gets it once they have met the topic, or if staff chose it.
"""

from functools import cached_property

from readsense_site.courses.models import Block, Enrolment, Topic


class Wording:
    def __init__(self, viewer: Enrolment) -> None:
        self.viewer = viewer

    @cached_property
    def seen(self) -> set[tuple[int, int]]:
        layouts = self.viewer.page_summaries.values_list("layout", flat=True)
        return {(pk, text_hash) for layout in layouts for pk, text_hash in layout}

    @cached_property
    def hosted_page_ids(self) -> set[int]:
        return set(self.viewer.course.pages.filter(origin="").values_list("pk", flat=True))

    @cached_property
    def met_topic_ids(self) -> set[int | None]:
        seen_ids = {pk for pk, _ in self.seen}
        opened = Block.objects.filter(page__student_summaries__enrolment=self.viewer)
        hosted = Block.objects.filter(page__in=self.hosted_page_ids)
        return {
            *(topic_id for pk, topic_id in opened.values_list("pk", "topic") if pk in seen_ids),
            *hosted.values_list("topic", flat=True).distinct(),
        }

    def may_read(self, block: Block) -> bool:
        return (
            self.viewer.is_staff
            or block.page_id in self.hosted_page_ids
            or (block.pk, block.text_hash) in self.seen
        )

    def text(self, block: Block) -> str:
        return block.text if self.may_read(block) else ""

    def topic_name(self, topic: Topic) -> str:
        is_named_by_staff = topic.name not in ("", topic.markup_name)
        if not (self.viewer.is_staff or is_named_by_staff or topic.pk in self.met_topic_ids):
            return f"Topic {topic.pk}"
        if topic.heading and not self.may_read(topic.heading):
            return topic.name or topic.plain_name
        return str(topic)

    def topic_names(self) -> dict[int | None, str]:
        return {
            topic.pk: self.topic_name(topic) for topic in self.viewer.course.topics.select_related("heading")
        }
