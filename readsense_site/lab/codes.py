"""Participants' codes as people write them in tables."""

import re
from collections import defaultdict
from collections.abc import Iterable

from readsense_site.lab.models import Participant


def loosely(code: str) -> tuple[str, ...]:
    """Whatever its case, spacing and leading zeros."""
    return tuple(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", code.casefold())) or (code,)


class Codes:
    def __init__(self, participants: Iterable[Participant]) -> None:
        self.alike = defaultdict(list)
        for participant in participants:
            self.alike[loosely(participant.code)].append(participant)

    def meant_by(self, written: str) -> list[Participant]:
        """The one with just this code, or else all whose codes are like it."""
        alike = self.alike.get(loosely(written), [])
        return [one for one in alike if one.code == written] or alike
