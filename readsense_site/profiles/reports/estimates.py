"""Estimates about students from every source, each with its held-out error. No signal gives none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from readsense_site.predictions.estimates import (
    SUBJECTS,
    ShownEstimate,
    last_numbers_of_enrolments,
    of_enrolments,
    of_participants,
)
from readsense_site.profiles.models import Link

ABILITY, UNDERSTANDING, COMPREHENSION = (
    SUBJECTS["ability"],
    SUBJECTS["understanding"],
    SUBJECTS["comprehension"],
)
ORDER = list(dict.fromkeys([ABILITY, UNDERSTANDING, COMPREHENSION, *SUBJECTS.values()]))


@dataclass
class Value:
    """A number with its held-out error in the same units, or a class with the share that was wrong."""

    text: str  # Empty for the person as a whole
    value: float | str
    error: float | None

    @property
    def is_class(self) -> bool:
        return isinstance(self.value, str)


@dataclass
class Finding:
    """All that one model estimates about one student."""

    subject: str
    label: str
    source: str
    is_simulated: bool
    overall: Value | None
    texts: list[Value]

    @property
    def headline(self) -> Value:
        """With no estimate of the whole person: the commonest class, or the latest text's number."""
        if self.overall or not (last := self.texts[-1]).is_class:
            return self.overall or last
        name, count = Counter(text.value for text in self.texts).most_common(1)[0]
        return Value("", f"{name} in {count} of {len(self.texts)}", last.error)


def findings(
    student_ids: Iterable[int], shared: Sequence[Link], headlines_only: bool = False
) -> dict[int, list[Finding]]:
    """By student, from their course's models and these links. Within a subject, the lab's come first.

    With `headlines_only`, the course's models give only what the class list shows.
    """
    found: dict[int, list[Finding]] = defaultdict(list)
    in_lab = of_participants([link.participant_id for link in shared])
    for link in reversed(shared):
        found[link.enrolment_id] += _by_model(
            in_lab.get(link.participant_id, []), link.participant.study.is_simulated
        )
    in_course = last_numbers_of_enrolments if headlines_only else of_enrolments
    for student_id, estimates in in_course(student_ids).items():
        found[student_id] += _by_model(estimates)
    return {pk: sorted(own, key=lambda finding: ORDER.index(finding.subject)) for pk, own in found.items()}


def _by_model(estimates: Sequence[ShownEstimate], data_is_simulated: bool = False) -> Iterator[Finding]:
    by_model = defaultdict(list)
    for estimate in estimates:
        by_model[estimate.model_id].append(estimate)
    for own in by_model.values():
        values = [Value(each.trial, each.value, each.error) for each in own]
        overall = next((value for value in values if not value.text), None)
        texts = [value for value in values if value.text]
        is_simulated = own[0].is_simulated or data_is_simulated
        yield Finding(own[0].subject, own[0].label, own[0].source, is_simulated, overall, texts)
