"""Was it too long, and did my edit help? Each student counts once, with the first version that they read."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from readsense_site.results.classes import FINISHED_PROGRESS, reach
from readsense_site.teaching.reports.evidence import Evidence
from readsense_site.teaching.versions import Version

STOPS_SHOWN = 5
LEAST_READERS_TO_COMPARE = 5


@dataclass
class VersionRow:
    """`median_reading_s` is of those who reached the end, and `median_stop` how far the rest got."""

    version: int
    published_at: datetime | None
    words: int
    expected_s: float | None
    readers: int
    reached_end: int
    median_reading_s: float | None
    median_stop: float | None
    answers: int
    right: int

    @property
    def finished_share(self) -> float | None:
        return self.reached_end / self.readers if self.readers else None

    @property
    def right_share(self) -> float | None:
        return self.right / self.answers if self.answers else None


@dataclass
class StopRow:
    """The last passage that these readers saw. It has no number if an edit has removed it."""

    block_id: int
    number: int | None
    text: str
    readers: int


@dataclass
class Length:
    """`reach` gives, by version, the share of its readers who got at least 0%, 1%, ... 100% through.

    `stops` are those of the newest version that has readers.
    """

    versions: list[VersionRow]
    reach: dict[int, list[float]]
    stops: list[StopRow]

    @property
    def latest(self) -> VersionRow | None:
        return next((row for row in reversed(self.versions) if row.readers), None)

    @property
    def before(self) -> VersionRow | None:
        read = [row for row in self.versions if row.readers]
        return read[-2] if len(read) > 1 else None

    @property
    def stopped(self) -> int:
        return self.latest.readers - self.latest.reached_end if self.latest else 0

    @property
    def has_few_readers(self) -> bool:
        return any(row and row.readers < LEAST_READERS_TO_COMPARE for row in (self.before, self.latest))


def length(evidence: Evidence) -> Length:
    readings = (student.facts.reading for student in evidence.students)
    firsts = [reading.first for reading in readings if reading and reading.first and reading.is_whole]
    reaches, stops = {}, Counter[int]()
    for version in evidence.versions:
        if own := [first for first in firsts if first.version == version.number]:
            reaches[version.number] = reach([first.progress for first in own])
            stops = Counter(
                first.last_block_id
                for first in own
                if first.last_block_id and first.progress < FINISHED_PROGRESS
            )
    common = stops.most_common(STOPS_SHOWN)
    blocks = evidence.blocks([pk for pk, _ in common])

    def row(version: Version) -> VersionRow:
        own = [first for first in firsts if first.version == version.number]
        finished_s = [first.reading_s for first in own if first.progress >= FINISHED_PROGRESS]
        stopped = [first.progress for first in own if first.progress < FINISHED_PROGRESS]
        marks = [
            answer.is_right
            for student in evidence.students
            for answer in student.facts.answers
            if answer.version == version.number
        ]
        return VersionRow(
            version.number,
            version.published_at,
            version.words,
            version.expected_s,
            len(own),
            len(finished_s),
            median(finished_s) if finished_s else None,
            median(stopped) if stopped else None,
            len(marks),
            sum(marks),
        )

    return Length(
        [row(version) for version in evidence.versions],
        reaches,
        [StopRow(pk, evidence.numbers.get(pk), blocks[pk].text, count) for pk, count in common],
    )
