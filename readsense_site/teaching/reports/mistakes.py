"""Skipped or misunderstood?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from readsense_site.questions.models import Question, Understanding
from readsense_site.teaching.outcomes import Encounter, Facts
from readsense_site.teaching.reports.evidence import Evidence, Student

SURE_FROM = Understanding.MOST


@dataclass
class AnswerRow:
    """`paragraph` is what the student had done with the question's paragraph before answering."""

    student_id: int
    student: str
    question_id: int
    question: str
    choice: str
    is_right: bool
    rating: int | None
    is_sure_but_wrong: bool
    paragraph: Encounter
    paragraph_s: float | None


@dataclass
class Split:
    """Wrong answers. The four causes add up to `wrong`; `sure` cuts across them."""

    wrong: int
    never_reached: int
    too_fast: int
    spent_time: int
    no_data: int
    sure: int


@dataclass
class ChoiceRow:
    text: str
    is_right: bool
    chosen: int


@dataclass
class QuestionRow:
    id: int
    text: str
    block_id: int
    paragraph: str
    answers: int
    choices: list[ChoiceRow]
    split: Split
    wrong_answers: list[AnswerRow]

    @property
    def wrong_share(self) -> float:
        return self.split.wrong / max(self.answers, 1)


@dataclass
class FeltAndTested:
    """Students who both rated and answered. To pass is to get more than half right."""

    sure_and_passed: int
    sure_but_failed: int
    unsure_but_passed: int
    unsure_and_failed: int


@dataclass
class Mistakes:
    answers: int
    split: Split
    students_sure_but_wrong: int
    felt_and_tested: FeltAndTested
    questions: list[QuestionRow]


def is_sure(facts: Facts) -> bool:
    return facts.rating is not None and facts.rating >= SURE_FROM


def has_passed(facts: Facts) -> bool:
    return 2 * facts.wrong < len(facts.answers)


def answer_rows(students: Iterable[Student], questions: Iterable[Question]) -> list[AnswerRow]:
    """A question may have been deleted since the outcomes were made; their rerun is then on the way."""
    by_id = {question.pk: question for question in questions}
    return [
        AnswerRow(
            student.id,
            student.name,
            question.pk,
            question.text,
            question.choices[answer.choice],
            answer.is_right,
            student.facts.rating,
            is_sure(student.facts) and not answer.is_right,
            answer.paragraph,
            answer.paragraph_s,
        )
        for student in students
        for answer in student.facts.answers
        if (question := by_id.get(answer.question_id)) and answer.choice < len(question.choices)
    ]


def mistakes(evidence: Evidence) -> Mistakes:
    rows = answer_rows(evidence.students, evidence.questions)
    by_question = defaultdict(list)
    for row in rows:
        by_question[row.question_id].append(row)
    cases = Counter(
        (is_sure(each.facts), has_passed(each.facts)) for each in evidence.students if each.facts.answers
    )
    return Mistakes(
        answers=len(rows),
        split=split(rows),
        students_sure_but_wrong=len({row.student_id for row in rows if row.is_sure_but_wrong}),
        felt_and_tested=FeltAndTested(
            cases[True, True], cases[True, False], cases[False, True], cases[False, False]
        ),
        questions=[question_row(question, by_question[question.pk]) for question in evidence.questions],
    )


def question_row(question: Question, rows: Sequence[AnswerRow]) -> QuestionRow:
    chosen = Counter(row.choice for row in rows)
    choices = [
        ChoiceRow(text, at == question.right_choice, chosen[text]) for at, text in enumerate(question.choices)
    ]
    wrong = [row for row in rows if not row.is_right]
    return QuestionRow(
        question.pk,
        question.text,
        question.block_id,
        question.block.text,
        len(rows),
        choices,
        split(rows),
        wrong,
    )


def split(rows: Sequence[AnswerRow]) -> Split:
    causes = Counter(row.paragraph for row in rows if not row.is_right)
    return Split(
        wrong=causes.total(),
        sure=sum(row.is_sure_but_wrong for row in rows),
        **{cause.value: causes[cause] for cause in Encounter},
    )
