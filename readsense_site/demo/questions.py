"""The demo's questions, and how its simulated students rate and answer."""

import functools
import random
import tomllib
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from readsense_site.courses import changes
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.models import Block, Enrolment, Page
from readsense_site.questions.models import Answer, Question, Rating
from readsense_site.questions.passages import follow_edits
from readsense_site.readings.publishing import revise

TAKES_PART = 0.88
LUCKY_GUESS = 0.3
EASE_ONCE_REWRITTEN = 0.85


@functools.cache
def written() -> dict[str, dict[str, Any]]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["questions"]
    return {row["text"]: row for row in rows}


def about(block: Block) -> dict[str, Any] | None:
    return next((row for row in written().values() if block.text.startswith(row["after"])), None)


def add_questions(page: Page) -> None:
    for block in page.blocks.order_by("pk"):
        if row := about(block):
            choices = random.Random(row["text"]).sample(row["choices"], len(row["choices"]))
            page.questions.create(
                block=block,
                quote=block.text,
                text=row["text"],
                choices=choices,
                right_choice=choices.index(row["choices"][0]),
                explanation=row.get("explanation", ""),
            )


def rewrite_hard_paragraph(page: Page, markdown: str, published_at: datetime) -> None:
    """A second version, as an instructor might publish on seeing the first answers."""
    page.reading.versions.update(published_at=published_at - timedelta(days=2))
    for block in page.blocks.all():
        markdown = markdown.replace(block.text, (about(block) or {}).get("rewritten", block.text))
    revise(page.reading, markdown)
    page.reading.versions.filter(number=2).update(published_at=published_at)
    follow_edits(page)


def ease(block: Block) -> float:
    row = about(block) or {"ease": 1}
    return EASE_ONCE_REWRITTEN if block.text == row.get("rewritten") else row["ease"]


def effort(block: Block) -> float:
    """A hard paragraph slows its readers down."""
    return ease(block) ** -1.5


def rate_and_answer(student: Enrolment, page: Page, read: Collection[Block], moment: datetime) -> None:
    """Those who read a question's paragraph do better. Ratings follow both, but some are too sure."""
    chance = random.Random(f"{student} {page}")
    if chance.random() > TAKES_PART:
        return
    answers = [
        Answer(
            enrolment=student,
            question=question,
            block=question.block,
            choice=choose(question, question.block in read, chance),
            answered_at=moment,
        )
        for question in page.questions.select_related("block")
    ]
    step = feeling(answers, len(read) / len(written_blocks(page)), chance)
    Rating.objects.create(enrolment=student, page=page, step=step, rated_at=moment)
    Answer.objects.bulk_create(answers)
    changes.outcomes_changed(page.pk)


def choose(question: Question, has_read: bool, chance: random.Random) -> int:
    if chance.random() < (ease(question.block) if has_read else LUCKY_GUESS):
        return question.right_choice
    return chance.choice([at for at in range(len(question.choices)) if at != question.right_choice])


def feeling(answers: Sequence[Answer], read_share: float, chance: random.Random) -> int:
    right_share = sum(answer.is_right for answer in answers) / len(answers)
    return min(max(round(chance.gauss(2.3 + 0.7 * right_share + 1.5 * read_share, 0.45)), 1), 5)
