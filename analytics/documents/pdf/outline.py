"""What takes the whole document to judge: running heads, headings, and the number of blocks."""

import re
from collections import Counter
from itertools import pairwise

from analytics.documents.pdf.geometry import Box
from analytics.documents.pdf.paragraphs import Passage
from analytics.documents.pdf.sheets import Sheet

MARGIN_SHARE = 0.13
PAGE_NUMBER = re.compile(r"\W*(\d+|[ivx]+)\W*")
MAX_HEADING_CHARACTERS = 160
# Headings down to level 3 open topics, and a book's hundreds of subsections would crowd the course's list.
MAX_TOPIC_HEADINGS = 80


def body_size_pt(sheets: list[Sheet]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for sheet in sheets for passage in sheet.passages for line in passage.lines):
        sizes[round(line.size_pt, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def drop_running_heads(sheets: list[Sheet], body_pt: float) -> None:
    """Page numbers, and lines that recur at one height in the margin, are nobody's reading."""

    def pattern(sheet: Sheet, passage: Passage) -> tuple[str, int] | None:
        if passage.picture or len(passage.lines) > 1 or passage.size_pt > 1.12 * body_pt:
            return None
        if MARGIN_SHARE < passage.box.top / sheet.box.height < 1 - MARGIN_SHARE:
            return None
        return re.sub(r"\d+", "0", passage.text), round(passage.box.top)

    patterns = [[pattern(sheet, passage) for passage in sheet.passages] for sheet in sheets]
    counts = Counter(found for page in patterns for found in page)
    for sheet, page in zip(sheets, patterns, strict=True):
        sheet.passages = [
            passage
            for passage, found in zip(sheet.passages, page, strict=True)
            if not found or not (counts[found] > 1 or PAGE_NUMBER.fullmatch(found[0]))
        ]


def find_headings(sheets: list[Sheet], body_pt: float) -> None:
    """Short passages in large or bold type. The larger the type, the higher the level."""
    headings = [
        passage
        for sheet in sheets
        for passage in sheet.passages
        if not passage.picture
        and len(passage.lines) <= 3
        and len(passage.text) <= MAX_HEADING_CHARACTERS
        and sum(map(str.isalpha, passage.text)) > 1
        and passage.size_pt > (0.97 if passage.lines[0].is_bold else 1.15) * body_pt
    ]
    counts = Counter(round(heading.size_pt) for heading in headings)
    levels, so_far = {}, 0
    for rank, size in enumerate(sorted(counts, reverse=True)):
        so_far += counts[size]
        levels[size] = min(rank + 2, 3) if so_far <= MAX_TOPIC_HEADINGS else 4
    for heading in headings:
        heading.level = levels[round(heading.size_pt)]


def limit_blocks(sheets: list[Sheet], max_blocks: int) -> bool:
    """Joins neighbours on a page, those that make the smallest box first. Returns whether it had to."""
    was_over = False
    while (excess := sum(len(sheet.passages) for sheet in sheets) - max_blocks) > 0:
        was_over = True
        pairs = sorted(
            (bool(first.level or second.level), Box.around([first.box, second.box]).area, number, at)
            for number, sheet in enumerate(sheets)
            for at, (first, second) in enumerate(pairwise(sheet.passages))
        )
        for number, at in sorted((pair[2:] for pair in pairs[:excess]), reverse=True):
            first, second = sheets[number].passages[at : at + 2]
            box, picture = Box.around([first.box, second.box]), first.picture + second.picture
            sheets[number].passages[at : at + 2] = [Passage(first.lines + second.lines, box, 0, picture)]
    return was_over
