"""Where models live: a study or a course. Datasets know its people by keys, which outlast a renaming."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from readsense_site.courses.groups import Group
from readsense_site.courses.models import Consent, Course, Enrolment
from readsense_site.lab.codes import loosely
from readsense_site.lab.models import Study
from readsense_site.predictions.models import AboutPerson, InPlace, Predictor, Sheet
from readsense_site.rosters.models import Item

Named = tuple[str, str]  # A person's key and name

INFERENCE_OFF = "This site's administrator has turned off inferences about students."


def participant_key(pk: int) -> str:
    return f"participant:{pk}"


def student_key(pk: int) -> str:
    return f"enrolment:{pk}"


def code_key(code: str) -> str:
    return f"code:{code}"


def item_key(item: Item) -> str:
    return f"item:{item.pk}"


def person_key(participant_id: int | None, enrolment_id: int | None, code: str) -> str:
    if participant_id:
        return participant_key(participant_id)
    return student_key(enrolment_id) if enrolment_id else code_key(code)


def key_of(row: AboutPerson) -> str:
    return person_key(row.participant_id, row.enrolment_id, row.code)


def person_fields(key: str) -> dict[str, Any]:
    """For a row about that person."""
    sort, _, value = key.partition(":")
    return {"code": value} if sort == "code" else {f"{sort}_id": int(value)}


@dataclass(frozen=True)
class Place:
    owner: Study | Course

    @classmethod
    def of(cls, row: InPlace) -> "Place":
        owner = row.study or row.course
        assert owner
        return cls(owner)

    def __str__(self) -> str:
        return str(self.owner)

    @property
    def sort(self) -> str:
        return "study" if isinstance(self.owner, Study) else "course"

    @property
    def key(self) -> str:
        return f"{self.sort}:{self.owner.pk}"

    @property
    def source(self) -> str:
        """Whose keys a model's people are. Another site's study of the same number is not this one."""
        return (
            f"{self.key} {self.owner.created_at.timestamp()}" if isinstance(self.owner, Study) else self.key
        )

    @property
    def fields(self) -> dict[str, Any]:
        return {self.sort: self.owner}

    @property
    def sheets(self) -> QuerySet[Sheet]:
        return Sheet.objects.filter(**self.fields).order_by("-pk")

    @property
    def gradebook(self) -> dict[str, Item]:
        """A course's imported assignments and questions, by key."""
        return (
            {item_key(one): one for one in self.owner.score_items.all()}
            if isinstance(self.owner, Course)
            else {}
        )

    @property
    def predictors(self) -> QuerySet[Predictor]:
        return Predictor.objects.filter(**self.fields).defer("saved").order_by("-pk")

    @property
    def is_off(self) -> bool:
        """A study may still be analysed with inference off, since its report is about no one person."""
        return self.sort == "course" and not settings.INFERENCE_ALLOWED

    @property
    def is_simulated(self) -> bool:
        if isinstance(self.owner, Study):
            return self.owner.is_simulated
        return self.owner.enrolments.filter(person__is_simulated=True).exists()

    def url(self, route: str, *ids: object) -> str:
        return reverse(f"{self.sort}_models:{route}", args=[self.owner.pk, *ids])

    @cached_property
    def names(self) -> dict[str, str]:
        """Of those who may be trained on and estimated now."""
        if isinstance(self.owner, Study):
            return {participant_key(one.pk): one.code for one in self.owner.participants.all()}
        students = Group(self.owner).by_name("shares_activity")
        return {student_key(pk): name for pk, name, shares in students if shares}

    def name(self, key: str) -> str | None:
        """None for someone who has withdrawn or has been erased."""
        return person_fields(key).get("code") or self.names.get(key)

    def refusals(self) -> int:
        if self.sort == "study":
            return 0
        return Consent.objects.filter(enrolment__course=self.owner.pk, granted=False).count()

    def has_lost_someone(self, refusals_before: int, people: Iterable[str]) -> bool:
        now = Place(self.owner)  # Whose names are not cached
        return now.refusals() != refusals_before or not all(map(now.name, people))

    def match(self, written: Iterable[str]) -> dict[str, Named]:
        """The key and name for each code, name, address or id that means exactly one person."""
        exact, loose = self._by_spelling
        found = {text: exact.get(text) or loose.get(self._folded(text), set()) for text in written}
        return {text: next(iter(people)) for text, people in found.items() if len(people) == 1}

    @cached_property
    def _by_spelling(self) -> tuple[dict[str, set[Named]], dict[tuple[str, ...], set[Named]]]:
        exact, loose = defaultdict(set), defaultdict(set)
        for key, name, spellings in self._spellings():
            for spelling in {name, *spellings} - {""}:
                exact[spelling].add((key, name))
                loose[self._folded(spelling)].add((key, name))
        return exact, loose

    def _folded(self, text: str) -> tuple[str, ...]:
        """A name may be written with the family name first."""
        if self.sort == "course" and "@" in text:
            return (text.casefold(),)
        family, _, given = text.partition(",")
        return loosely(f"{given} {family}" if self.sort == "course" else text)

    def _spellings(self) -> list[tuple[str, str, list[str]]]:
        if isinstance(self.owner, Study):
            return [(key, code, []) for key, code in self.names.items()]
        students = Group(self.owner).students.select_related("person__user", "roster_entry")
        return [(student_key(one.pk), str(one), _ids(one)) for one in students.defer("roster_entry__scores")]


def _ids(student: Enrolment) -> list[str]:
    user, entry = getattr(student.person, "user", None), getattr(student, "roster_entry", None)
    return [
        *([user.email] if user else []),
        *([entry.name, entry.address, *entry.ids.values()] if entry else []),
    ]
