"""The paper's three ways to say whether a text was understood."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_LOW_RATING, MIN_HIGH_RATING = 4, 8


class Answer(NamedTuple):
    participant: str
    trial: int
    correct: bool | None = None
    rating: float | None = None  # from 1 to 10
    text: str = ""


@dataclass(frozen=True)
class Labeling:
    name: str
    title: str
    classes: tuple[str, ...]  # the last is the positive class


LABELINGS = {
    "answer": Labeling(
        "Comprehension by answers", "The answer was correct", ("not understood", "understood")
    ),
    "rating": Labeling(
        "Comprehension by self-rating",
        "Self-rating of 1-4, 5-7 or 8-10",
        ("not understood", "a little understood", "understood"),
    ),
    "both": Labeling(
        "Comprehension by answer and rating", "Answer and self-rating agree", ("not understood", "understood")
    ),
}


def label_of(answer: Answer, labeling: str) -> int | None:
    """An index into the labeling's classes, or None for a trial that it leaves out."""
    if labeling == "answer":
        return None if answer.correct is None else int(answer.correct)
    if answer.rating is None:
        return None
    level = 0 if answer.rating <= MAX_LOW_RATING else 2 if answer.rating >= MIN_HIGH_RATING else 1
    if labeling == "rating":
        return level
    return {(False, 0): 0, (True, 2): 1}.get((answer.correct, level)) if answer.correct is not None else None


def class_of(answer: Answer, labeling: str) -> str | None:
    label = label_of(answer, labeling)
    return None if label is None else LABELINGS[labeling].classes[label]
