"""A student rates their understanding of a page, and then answers its questions."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction

from analytics.errors import InputError
from readsense_site.courses import changes
from readsense_site.courses.models import Enrolment, Page
from readsense_site.questions.models import Answer, Question, Understanding


@dataclass
class Feedback:
    choice: str
    right_choice: str
    explanation: str
    block_key: str


@dataclass
class Asked:
    """Only `feedback` tells of the right answer, and only an answered question has it."""

    id: int
    text: str
    choices: list[str]
    feedback: Feedback | None


@dataclass
class Sheet:
    """What one reader may know of a page's questions. They come after the rating, which they would sway."""

    steps: list[str]
    count: int
    rating: int | None
    questions: list[Asked]


def takes_ratings(page: Page) -> bool:
    """Not every page of a course site is a reading."""
    return page.is_hosted or page.questions.exists()


def sheet(page: Page, reader: Enrolment | None) -> Sheet:
    questions = list(page.questions.select_related("block"))
    rating = reader.ratings.filter(page=page).first() if reader else None
    if not reader or not rating:
        return Sheet(Understanding.labels, len(questions), None, [])
    chosen = dict(reader.answers.filter(question__page=page).values_list("question", "choice"))
    asked = [
        Asked(each.pk, each.text, each.choices, feedback(each, chosen.get(each.pk))) for each in questions
    ]
    return Sheet(Understanding.labels, len(questions), rating.step, asked)


def feedback(question: Question, choice: int | None) -> Feedback | None:
    if choice is None:
        return None
    return Feedback(
        question.choices[choice],
        question.choices[question.right_choice],
        question.explanation,
        question.block.as_seen().key,
    )


@transaction.atomic
def rate(reader: Enrolment, page: Page, step: Understanding) -> None:
    """A slip of the finger can be put right until the first answer; later ratings change nothing."""
    rating, is_new = reader.ratings.get_or_create(page=page, defaults={"step": step})
    if not is_new and not reader.answers.filter(question__page=page).exists():
        rating.step = step
        rating.save(update_fields=["step"])
    changes.outcomes_changed(page.pk, page.ratings.count())


@transaction.atomic
def answer(reader: Enrolment, page: Page, choices: Mapping[int, str]) -> None:
    """Choices come as text, so an edit to an open question cannot turn one answer into another."""
    if not reader.ratings.filter(page=page).exists():
        raise InputError("Rate your understanding before you answer.")
    questions = {question.pk: question for question in page.questions.select_for_update()}
    answers = []
    for question_id, choice in choices.items():
        question = questions.get(question_id)
        if question is None or choice not in question.choices:
            raise InputError(
                "The questions have just been changed. Please check your answers and send again."
            )
        index = question.choices.index(choice)
        answers.append(Answer(enrolment=reader, question=question, block_id=question.block_id, choice=index))
    Answer.objects.bulk_create(answers, ignore_conflicts=True)
    changes.outcomes_changed(page.pk, page.ratings.count())
