"""Joins each student's reading of a page to their rating and answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from analytics.pointer.tracks import was_read
from readsense_site.courses.models import Block, Consent, Page, Purpose
from readsense_site.questions.models import Answer
from readsense_site.results.models import VisitResult
from readsense_site.results.tally import Tally
from readsense_site.results.visits import furthest_block
from readsense_site.teaching.versions import Version, number_at


class Encounter(StrEnum):
    """What a student had done with a question's paragraph when they answered."""

    NEVER_REACHED = "never_reached"
    TOO_FAST = "too_fast"
    SPENT_TIME = "spent_time"
    NO_DATA = "no_data"


@dataclass
class FirstReading:
    """The visits to the first version that a student met, up to their first answer."""

    version: int
    reading_s: float
    progress: float
    last_block_id: int | None


@dataclass
class Reading:
    reading_s: float
    progress: float
    last_read_at: datetime
    is_whole: bool  # False if they may also have read it while recording was off
    first: FirstReading | None


@dataclass
class Marked:
    question_id: int
    choice: int
    is_right: bool
    version: int
    paragraph: Encounter
    paragraph_s: float | None


@dataclass
class Facts:
    reading: Reading | None = None
    rating: int | None = None
    answers: list[Marked] = field(default_factory=list)

    @property
    def wrong(self) -> int:
        return sum(not answer.is_right for answer in self.answers)

    def without_reading(self) -> "Facts":
        """What staff see of a student who does not share their reading."""
        answers = [replace(each, paragraph=Encounter.NO_DATA, paragraph_s=None) for each in self.answers]
        return Facts(None, self.rating, answers)


class Given(NamedTuple):
    """An answer, with its question's paragraph as it was then and as it is now."""

    question_id: int
    choice: int
    right_choice: int
    answered_at: datetime
    block_id: int | None
    present_block_id: int | None


@dataclass
class Sitting:
    """One visit. Its tally runs over the page's blocks as that visit had them, in order."""

    started_at: datetime
    ended_at: datetime
    reading_s: float
    progress: float
    tally: Tally

    @property
    def has_shown_top(self) -> bool:
        """Pages often begin with a block or two that nobody sees."""
        in_view_s = self.tally.per_block["in_view_s"]
        return bool(in_view_s[: 3 + len(in_view_s) // 10].any())

    @cached_property
    def furthest(self) -> int:
        return furthest_block(self.tally.per_block["in_view_s"], self.tally.per_block["dwell_s"])

    def place_of(self, block_ids: Sequence[int | None]) -> int | None:
        """Of the first of these that the visit had."""
        ids = self.tally.block_ids.tolist()
        return next((ids.index(pk) for pk in block_ids if pk in ids), None)


def sittings_by_student(page: Page) -> dict[int, list[Sitting]]:
    results = VisitResult.objects.filter(visit__page=page, reading_s__gt=0).order_by("visit__started_at")
    fields = ("visit__enrolment", "visit__started_at", "ended_at", "reading_s", "progress", "tally")
    sittings = defaultdict(list)
    for student_id, *figures, stored in results.values_list(*fields).iterator(chunk_size=100):
        tally = Tally.from_bytes(stored, only=("dwell_s", "in_view_s"))
        sittings[student_id].append(Sitting(*figures, tally=tally))  # type: ignore[misc]
    return dict(sittings)


def page_facts(
    page: Page,
    sittings: Mapping[int, list[Sitting]],
    blocks: Mapping[int, Block],
    versions: Sequence[Version],
) -> dict[int, Facts]:
    ratings = dict(page.ratings.values_list("enrolment", "step"))
    answers = defaultdict(list)
    fields = ("question", "choice", "question__right_choice", "answered_at", "block", "question__block")
    stored = Answer.objects.filter(question__page=page).order_by("pk").values_list("enrolment", *fields)
    for student_id, *given in stored:
        answers[student_id].append(Given._make(given))
    refusals = Consent.objects.filter(
        enrolment__course=page.course_id, purpose=Purpose.ACTIVITY, granted=False
    )
    has_paused = set(refusals.values_list("enrolment", flat=True))

    earlier: dict[int | None, list[int]] = defaultdict(list)
    for block in blocks.values():
        if block.edited_into_id:
            earlier[block.edited_into_id].append(block.pk)

    def facts(student_id: int) -> Facts:
        own, given = sittings.get(student_id, []), answers[student_id]
        is_whole = student_id not in has_paused
        return Facts(
            reading(own, given, versions, is_whole) if own else None,
            ratings.get(student_id),
            [
                Marked(
                    each.question_id,
                    each.choice,
                    each.choice == each.right_choice,
                    number_at(versions, each.answered_at),
                    *encounter(each, own, blocks, is_whole, earlier[each.present_block_id]),
                )
                for each in given
            ],
        )

    return {student_id: facts(student_id) for student_id in {*sittings, *ratings, *answers}}


def reading(
    sittings: Sequence[Sitting], answers: Sequence[Given], versions: Sequence[Version], is_whole: bool
) -> Reading:
    number = number_at(versions, sittings[0].started_at)
    early = [
        each
        for each in sittings
        if number_at(versions, each.started_at) == number
        and (not answers or each.started_at < answers[0].answered_at)
    ]
    first = None
    if early:
        best = max(early, key=lambda each: each.progress)
        last_block_id = int(best.tally.block_ids[best.furthest]) if best.furthest >= 0 else None
        first = FirstReading(number, sum(each.reading_s for each in early), best.progress, last_block_id)
    return Reading(
        sum(each.reading_s for each in sittings),
        max(each.progress for each in sittings),
        max(each.ended_at for each in sittings),
        is_whole and any(each.has_shown_top for each in sittings),
        first,
    )


def encounter(
    answer: Given,
    sittings: Sequence[Sitting],
    blocks: Mapping[int, Block],
    is_whole: bool,
    earlier_ids: Sequence[int] = (),
) -> tuple[Encounter, float | None]:
    """Only visits before the answer count, or rereading after a mistake would hide a skipped paragraph."""
    wordings = [answer.present_block_id, answer.block_id, *earlier_ids]
    dwell_s, words, has_reached, began_above = 0.0, 0, False, False
    for sitting in sittings:
        ids, seconds = sitting.tally.block_ids, sitting.tally.per_block
        if sitting.started_at < answer.answered_at and (place := sitting.place_of(wordings)) is not None:
            dwell_s, words = dwell_s + float(seconds["dwell_s"][place]), blocks[int(ids[place])].words
            has_reached |= sitting.furthest >= place
            began_above |= bool(seconds["in_view_s"][: place + 1].any())
    if was_read(dwell_s, words):
        return Encounter.SPENT_TIME, dwell_s
    # Someone who agrees half-way down has read the top unrecorded.
    if not (is_whole and began_above):
        return Encounter.NO_DATA, None
    return (Encounter.TOO_FAST if has_reached else Encounter.NEVER_REACHED), dwell_s
