"""Which of a course's text a viewer may read.

A snapshot shows what staff saw, which may include answers or grades. So a student gets a block's text only if
their own browser sent that text's hash.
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

    def may_read(self, block: Block) -> bool:
        return (
            self.viewer.is_staff
            or block.page_id in self.hosted_page_ids
            or (block.pk, block.text_hash) in self.seen
        )

    def text(self, block: Block) -> str:
        return block.text if self.may_read(block) else ""

    def topic_name(self, topic: Topic) -> str:
        if topic.heading and not self.may_read(topic.heading):
            return topic.name or topic.plain_name
        return str(topic)

    def topic_names(self) -> dict[int | None, str]:
        return {
            topic.pk: self.topic_name(topic) for topic in self.viewer.course.topics.select_related("heading")
        }
