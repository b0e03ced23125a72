"""The versions of a page, and how long each should take."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from readsense_site.courses.models import Block, Page
from readsense_site.readings.models import Version as Published
from readsense_site.results.classes import LAYOUT_VOTERS, typical_layout

EXPECTED_WORDS_PER_MINUTE = 240
EXPECTED_FIGURE_S = 15
# On another site, fewer readers in a row cannot tell an edit from a greeting by name.
READERS_TO_SHOW_AN_EDIT = 3

Opening = tuple[datetime, list[int]]


@dataclass
class Version:
    """`expected_s` is null for a scan, which has no words to count."""

    number: int
    published_at: datetime | None
    words: int
    expected_s: float | None


def page_versions(page: Page, blocks: Mapping[int, Block], openings: Sequence[Opening]) -> list[Version]:
    """Oldest first, and at least one. `openings` are when each reader first came, and the blocks they got."""
    published = Published.objects.filter(reading=page.pk).values_list("published_at", "block_ids")
    layouts: Sequence[tuple[datetime | None, list[int]]] = list(published) or noticed_edits(sorted(openings))
    return [
        version(number, since, [blocks[pk] for pk in ids if pk in blocks])
        for number, (since, ids) in enumerate(layouts, 1)
    ]


def noticed_edits(openings: Sequence[Opening]) -> list[tuple[datetime | None, list[int]]]:
    """An edit shows as a block that an unbroken run of readers got, and nobody before or after them."""
    readers = defaultdict(list)
    for index, (_, ids) in enumerate(openings):
        for pk in ids:
            readers[pk].append(index)
    runs = (run for run in readers.values() if READERS_TO_SHOW_AN_EDIT <= len(run) == run[-1] - run[0] + 1)
    starts = [0]
    for edge in sorted({edge for run in runs for edge in (run[0], run[-1] + 1)}):
        if starts[-1] + READERS_TO_SHOW_AN_EDIT <= edge <= len(openings) - READERS_TO_SHOW_AN_EDIT:
            starts.append(edge)
    return [
        (
            openings[start][0] if start else None,
            typical_layout([ids for _, ids in openings[start:end][:LAYOUT_VOTERS]]),
        )
        for start, end in pairwise([*starts, len(openings)])
    ]


def version(number: int, published_at: datetime | None, blocks: Sequence[Block]) -> Version:
    words = sum(block.words for block in blocks)
    figures = sum(not block.words for block in blocks)
    expected_s = 60 * words / EXPECTED_WORDS_PER_MINUTE + EXPECTED_FIGURE_S * figures
    return Version(number, published_at, words, expected_s if words else None)


def number_at(versions: Sequence[Version], moment: datetime) -> int:
    later = (each.number for each in versions[1:] if each.published_at and each.published_at <= moment)
    return max(later, default=versions[0].number)
