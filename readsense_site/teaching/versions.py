"""The versions of a page, and how long each should take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from readsense_site.courses.models import Block, Page

EXPECTED_WORDS_PER_MINUTE = 240
EXPECTED_FIGURE_S = 15


@dataclass
class Version:
    number: int
    published_at: datetime | None
    words: int
    expected_s: float


def page_versions(page: Page, blocks: Mapping[int, Block], layout: Sequence[int]) -> list[Version]:
    """Oldest first. Only a hosted reading has more than one."""
    return [version(1, None, [blocks[pk] for pk in layout])]


def version(number: int, published_at: datetime | None, blocks: Sequence[Block]) -> Version:
    words = sum(block.words for block in blocks)
    figures = sum(not block.words for block in blocks)
    expected_s = 60 * words / EXPECTED_WORDS_PER_MINUTE + EXPECTED_FIGURE_S * figures
    return Version(number, published_at, words, expected_s)


def number_at(versions: Sequence[Version], moment: datetime) -> int:
    later = (each.number for each in versions[1:] if each.published_at and each.published_at <= moment)
    return max(later, default=versions[0].number)
