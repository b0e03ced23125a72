"""Matching a table of answers to a study's trials, and storing it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db import transaction

from analytics.errors import InputError
from analytics.nirs import labels
from readsense_site.lab.codes import Codes
from readsense_site.lab.models import Participant, Study
from readsense_site.lab.studies import touch
from readsense_site.nirs.models import NIRS, Answer
from readsense_site.nirs.runs import inputs_changed
from readsense_site.nirs.trials import study_signals
from readsense_site.web.listing import in_natural_order
from readsense_site.web.sent_files import read_sent_table

if TYPE_CHECKING:
    from analytics.formats.table import Table

MAX_TABLE_BYTES = 2**20


@dataclass(frozen=True)
class Match:
    participant: Participant
    answers: list[labels.Answer]
    counts: list[tuple[str, int]]  # Each recording's file name and trials, in the order that they count in

    @property
    def trials(self) -> int:
        return sum(count for _, count in self.counts)

    @property
    def written_as(self) -> str:
        return self.answers[0].participant if self.answers else ""

    @property
    def matched(self) -> int:
        return sum(answer.trial <= self.trials for answer in self.answers)

    @property
    def trials_without_answer(self) -> int:
        return self.trials - self.matched

    @property
    def answers_without_trial(self) -> int:
        return len(self.answers) - self.matched


@dataclass(frozen=True)
class Preview:
    matches: list[Match]  # one for each participant with an fNIRS recording
    unknown_codes: dict[str, int]  # with their numbers of rows

    @property
    def matched(self) -> int:
        return sum(match.matched for match in self.matches)

    @property
    def in_table(self) -> list[Match]:
        return [match for match in self.matches if match.answers]

    @property
    def rows(self) -> int:
        return sum(len(match.answers) for match in self.matches) + sum(self.unknown_codes.values())


def open_table(content: bytes) -> "Table":
    from analytics.formats.nirs.answers import open_answers

    return read_sent_table(open_answers, content, MAX_TABLE_BYTES)


def preview_table(study: Study, table: "Table", columns: Mapping[str, str] | None = None) -> Preview:
    from analytics.formats.nirs.answers import read_answers

    return match(study, read_answers(table, columns))


def match(study: Study, answers: Sequence[labels.Answer]) -> Preview:
    participants = list(study.participants.filter(recordings__kind=NIRS).distinct())
    codes = Codes(participants)
    own: dict[Participant, dict[int, labels.Answer]] = defaultdict(dict)
    unknown: Counter[str] = Counter()
    for answer in answers:
        if len(meant := codes.meant_by(answer.participant)) != 1:
            unknown[answer.participant] += 1
        elif own[meant[0]].setdefault(answer.trial, answer)[1:] != answer[1:]:
            raise InputError(f"Trial {answer.trial} of {meant[0]} has two different answers.")
    counts = defaultdict(list)
    for signals in study_signals(study):
        counts[signals.recording.participant].append((signals.origin.rpartition("/")[2], len(signals.trials)))
    participants.sort(key=lambda participant: in_natural_order(participant.code))
    return Preview([Match(one, list(own[one].values()), counts[one]) for one in participants], dict(unknown))


def stored_answers(study: Study) -> list[labels.Answer]:
    rows = Answer.objects.filter(participant__study=study).order_by("participant__code", "trial")
    return [labels.Answer(*row) for row in rows.values_list("participant__code", *labels.Answer._fields[1:])]


@transaction.atomic
def store(study: Study, preview: Preview) -> None:
    """Replaces the answers of the participants in the table, and keeps everyone else's."""
    touch(study.pk)
    present = set(study.participants.all())
    matches = [match for match in preview.in_table if match.participant in present]
    if not matches:
        raise InputError("No code in the table is that of a participant with an fNIRS recording.")
    Answer.objects.filter(participant__in=[match.participant for match in matches]).delete()
    Answer.objects.bulk_create(
        Answer(**answer._asdict() | {"participant": match.participant})
        for match in matches
        for answer in match.answers
    )
    inputs_changed.send(Study, study=study)
