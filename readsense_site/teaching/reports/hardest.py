"""What should I teach again?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from readsense_site.teaching.reports.evidence import Evidence
from readsense_site.teaching.reports.mistakes import QuestionRow

PASSAGES = 3
OFTEN_MISSED_FROM = 0.25
SLOW_FROM = 1.25
CONTEXT_BLOCKS = 15


@dataclass
class MissedQuestion:
    id: int
    text: str
    wrong: int
    answers: int


@dataclass
class HardPassage:
    """`slowness` is the typical reader's time per word here, over their own usual time on this page."""

    block_id: int
    number: int | None
    text: str
    wrong_share: float | None
    slowness: float | None
    missed_questions: list[MissedQuestion]

    @property
    def is_slow(self) -> bool:
        return (self.slowness or 0) >= SLOW_FROM


@dataclass
class TextRow:
    number: int
    kind: str
    words: int
    text: str
    rank: int | None
    follows_gap: bool


def hardest(evidence: Evidence, questions: Sequence[QuestionRow]) -> list[HardPassage]:
    """Often missed passages come first, then slow ones, then any other with a wrong answer."""
    slowness: dict[int, float] = dict(evidence.outline.slowness.get(str(evidence.group.section_id or 0), []))
    missed = defaultdict(list)
    for question in sorted(questions, key=lambda question: -question.wrong_share):
        if question.split.wrong:
            missed[question.block_id].append(question)
    shares = {pk: worst.wrong_share for pk, (worst, *_) in missed.items()}

    def hardness(pk: int) -> tuple[float, float, float, int]:
        share, ratio = shares.get(pk, 0), slowness.get(pk, 0)
        return share * (share >= OFTEN_MISSED_FROM), ratio * (ratio >= SLOW_FROM), share, -pk

    candidates = {*shares, *(pk for pk, ratio in slowness.items() if ratio >= SLOW_FROM)}
    chosen = sorted(candidates, key=hardness, reverse=True)[:PASSAGES]
    blocks = evidence.blocks(chosen)
    return [
        HardPassage(
            pk,
            evidence.numbers.get(pk),
            blocks[pk].text,
            shares.get(pk),
            slowness.get(pk),
            [MissedQuestion(each.id, each.text, each.split.wrong, each.answers) for each in missed[pk]],
        )
        for pk in chosen
    ]


def marked_text(evidence: Evidence, passages: Sequence[HardPassage]) -> list[TextRow]:
    """The page's text around the hard passages, which is all of it unless it is long."""
    ranks = {passage.number: rank for rank, passage in enumerate(passages, 1) if passage.number}
    near = {
        number: pk
        for pk, number in evidence.numbers.items()
        if any(abs(number - marked) <= CONTEXT_BLOCKS for marked in ranks)
    }
    blocks = evidence.blocks(list(near.values()))
    return [
        TextRow(
            number,
            blocks[pk].kind_name,
            blocks[pk].words,
            blocks[pk].text,
            ranks.get(number),
            number > 1 and number - 1 not in near,
        )
        for number, pk in near.items()
    ]
